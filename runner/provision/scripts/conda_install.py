"""Install conda-forge packages. Arguments: the prefix, the download cache, then the packages."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def _install(prefix: Path, downloads: Path, packages: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=downloads / "packages", execute_link_scripts=False, show_progress=False
    )
    for record in records:
        print(f"{record.name.normalized}=={record.version}")


def main() -> None:
    prefix, downloads, *packages = sys.argv[1:]
    code = 0
    try:
        asyncio.run(_install(Path(prefix), Path(downloads), packages))
    except Exception as error:  # rattler's errors share no base class.
        print(error, file=sys.stderr)
        code = 1
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)  # rattler's threads can crash an interpreter that is shutting down.


if __name__ == "__main__":
    main()
