"""Running the npm client so that it writes only to the folder given and to our cache."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from runner.errors import NotAvailableError
from runner.provision.cache import Cache
from runner.provision.clients import ClientResult, run_client


def run_npm(
    verb: str,
    packages: Sequence[str],
    folder: Path,
    cache: Cache,
    *,
    scripts: bool = False,
    conda_prefix: Path | None = None,
) -> ClientResult:
    env = dict(os.environ, npm_config_devdir=str(cache.downloads("npm") / "headers"))
    if conda_prefix:
        env["PATH"] = os.pathsep.join([str(conda_prefix / "bin"), env.get("PATH", os.defpath)])
        if (conda_prefix / "bin" / "node").exists():
            # Native modules must be compiled against the Node.js that will load them.
            env["npm_config_nodedir"] = str(conda_prefix)
    npm = shutil.which("npm", path=env.get("PATH"))
    if not npm:
        raise NotAvailableError("npm is not on PATH; install Node.js, or add nodejs to `install.conda`")
    options = [
        f"--prefix={folder}",
        f"--cache={cache.downloads('npm')}",
        f"--ignore-scripts={'false' if scripts else 'true'}",
        # The user's own settings must not send the packages elsewhere, or leave parts out.
        "--global=false",
        "--location=project",
        "--dry-run=false",
        f"--pack-destination={folder}",
        "--bin-links=true",
        "--include=optional",
        "--save=true",
        "--package-lock=true",
        "--loglevel=error",
        "--no-audit",
        "--no-fund",
        "--no-update-notifier",
    ]
    return run_client([npm, verb, *options, "--", *packages], env=env, cwd=folder)
