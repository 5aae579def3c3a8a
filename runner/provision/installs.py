"""Installing a backend's packages into a cached environment of their own."""

import json
import os
import platform
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote

from packaging.utils import canonicalize_name
from uv import find_uv_bin

from runner.errors import CellError, NotAvailableError
from runner.provision.activation import activation_variables
from runner.provision.cache import Cache
from runner.provision.clients import ClientResult, run_client, script
from runner.provision.copies import tree_bytes
from runner.provision.digests import whole_digest
from runner.provision.indexes import configured_indexes
from runner.provision.models import fetch_model, is_fetched
from runner.provision.npm import run_npm
from runner.spec.backend import FetchedModel, Install
from runner.spec.credentials import mask_credentials

_LAYOUT = 1  # Part of the key: raise it when what an entry holds changes.
_LOCAL = re.compile(r"(?:[^/]+@\s*)?(?P<url>file:(?://)?)?(?P<path>/.*?)(?:\[[\w, -]*\])?")
_NO_SUCH_PACKAGE = {
    "pypi": re.compile("was not found in the package registry|there (is no version|are no versions) of"),
    "npm": re.compile("code (E404|ETARGET)"),
    "conda": re.compile("No candidates were found"),
}
# uv also says "not found" of an index that turned it away.
_TURNED_AWAY = re.compile("401 Unauthorized|403 Forbidden")


@dataclass(frozen=True)
class Installed:
    bin_dirs: tuple[Path, ...]
    places: Mapping[str, str]  # Among "pypi", "site_packages", "npm", "conda" and "model".
    env: Mapping[str, str]  # What the programs need in order to run.
    bytes: int
    packages: tuple[str, ...]  # name==version of all that was installed.
    model: FetchedModel | None = None


def install(wanted: Install, cache: Cache) -> Installed:
    for package in (*wanted.pypi, *wanted.npm, *wanted.conda):
        if not package.strip() or package.lstrip().startswith("-"):
            raise CellError(
                f'cannot install "{mask_credentials(package)}": list packages under `install`, not options'
            )
    # The model first, so that nothing is installed for one that cannot be had.
    fetched = fetch_model(wanted.model, cache, optional=wanted.optional) if wanted.model else None
    entry = cache.entry("install", _key(wanted, cache), lambda to: _build(wanted, to, cache))
    installed = _load(wanted, entry)
    return _with_model(installed, *fetched) if fetched else installed


def _with_model(installed: Installed, folder: Path, model: FetchedModel) -> Installed:
    return replace(
        installed,
        places={**installed.places, "model": str(folder)},
        bytes=installed.bytes + model.bytes,
        packages=(*installed.packages, f"{model.name}=={model.revision}"),
        model=model,
    )


def cached_install(wanted: Install, cache: Cache) -> Installed | None:
    has_model = not wanted.model or is_fetched(wanted.model, cache)
    return install(wanted, cache) if has_model and cache.finished("install", _key(wanted, cache)) else None


def _key(wanted: Install, cache: Cache) -> str:
    lists = [sorted(set(packages)) for packages in (wanted.pypi, wanted.npm, wanted.conda)]
    # An environment holds its own path and its interpreter's, so it is no use once either has moved.
    python = [os.path.realpath(sys.executable), platform.python_version()] if wanted.pypi else None
    machine = [sys.platform, platform.machine(), str(cache.root), python]
    label = mask_credentials(" ".join(package for packages in lists for package in packages))
    local = map(whole_digest, local_packages(wanted))
    return f"{label}\n{json.dumps([_LAYOUT, lists, wanted.scripts and bool(wanted.npm), machine, *local])}"


def local_packages(wanted: Install) -> list[Path]:
    """Those given as a folder or a file, whose content may change under one name and version."""
    found = filter(None, map(_LOCAL.fullmatch, (*wanted.pypi, *wanted.npm)))
    return [Path(unquote(each["path"]) if each["url"] else each["path"]) for each in found]


def _site_packages(venv: Path) -> Path:
    return next(venv.glob("lib/*/site-packages"), venv)


def _load(wanted: Install, entry: Path) -> Installed:
    try:
        stored = json.loads((entry / "installed.json").read_text())
    except (OSError, ValueError) as error:
        raise CellError(f"a cached install is damaged; delete {entry} to install it again") from error
    bin_dirs: list[Path] = []
    places: dict[str, str] = {}
    if wanted.pypi:
        bin_dirs.append(entry / "pypi" / "bin")
        places |= {"pypi": str(entry / "pypi"), "site_packages": str(_site_packages(entry / "pypi"))}
    if wanted.npm:
        bin_dirs.append(entry / "npm" / "node_modules" / ".bin")
        places["npm"] = str(entry / "npm")
    if wanted.conda:
        bin_dirs.append(entry / "conda" / "bin")
        places["conda"] = str(entry / "conda")
    return Installed(tuple(bin_dirs), places, stored["env"], stored["bytes"], tuple(stored["packages"]))


def _build(wanted: Install, entry: Path, cache: Cache) -> None:
    packages: list[str] = []
    env: dict[str, str] = {}
    if wanted.conda:  # First, since it may bring the npm client.
        packages += _install_conda(wanted, entry / "conda", cache)
        env = activation_variables(entry / "conda")
    if wanted.npm:
        packages += _install_npm(wanted, entry / "npm", cache)
    if wanted.pypi:
        packages += _install_pypi(wanted, entry / "pypi", cache)
    stored = {"env": env, "bytes": tree_bytes(entry), "packages": sorted(set(packages))}
    (entry / "installed.json").write_text(json.dumps(stored))


def _checked(outcome: ClientResult, registry: str, packages: Sequence[str], optional: bool) -> str:
    names = mask_credentials(", ".join(packages))
    said = " ".join(outcome.stderr.split())
    if (
        outcome.code
        and optional
        and _NO_SUCH_PACKAGE[registry].search(said)
        and not _TURNED_AWAY.search(said)
    ):
        raise NotAvailableError(f"the {registry} registry does not offer {names}")
    return outcome.output(f"installing {names} from {registry}")


def _install_conda(wanted: Install, prefix: Path, cache: Cache) -> list[str]:
    downloads = cache.downloads("conda")
    env = os.environ | {"RATTLER_CACHE_DIR": str(downloads)}
    outcome = run_client([*script("conda_install"), prefix, downloads, *wanted.conda], env=env)
    return _checked(outcome, "conda", wanted.conda, wanted.optional).split()


def _install_npm(wanted: Install, folder: Path, cache: Cache) -> list[str]:
    folder.mkdir()
    (folder / "package.json").write_text('{"private": true}\n')
    conda_prefix = folder.with_name("conda") if wanted.conda else None
    outcome = run_npm("install", wanted.npm, folder, cache, scripts=wanted.scripts, conda_prefix=conda_prefix)
    _checked(outcome, "npm", wanted.npm, wanted.optional)
    locked = json.loads((folder / "package-lock.json").read_text("utf-8")).get("packages", {})
    return [
        f"{facts.get('name') or place.rpartition('node_modules/')[2]}=={facts['version']}"
        for place, facts in locked.items()
        if place and "version" in facts and (folder / place).exists()  # The lock lists every platform's.
    ]


def _install_pypi(wanted: Install, venv: Path, cache: Cache) -> list[str]:
    try:
        uv = [
            find_uv_bin(),
            "--cache-dir",
            str(cache.downloads("uv")),
            "--no-python-downloads",
            "--color=never",
        ]
    except FileNotFoundError as error:
        raise CellError("the uv package has lost its program; reinstall bench-run") from error
    env = _uv_environment()
    nowhere = Path("/")  # uv reads a project's settings from the current folder and those above it.
    create = [*uv, "venv", "--no-project", "--python", sys.executable, str(venv)]
    run_client(create, env=env, cwd=nowhere).output("creating a virtual environment")
    options = ["--python", str(venv / "bin" / "python"), "--compile-bytecode", "--link-mode=copy"]
    options += ["--refresh"] if local_packages(wanted) else []  # uv would reuse its last build of a folder.
    outcome = run_client([*uv, "pip", "install", *options, "--", *wanted.pypi], env=env, cwd=nowhere)
    _checked(outcome, "pypi", wanted.pypi, wanted.optional)
    found = metadata.distributions(path=[str(_site_packages(venv))])
    return [f"{canonicalize_name(package.name)}=={package.version}" for package in found]


def _uv_environment() -> dict[str, str]:
    """Tell uv what the user told pip. Variables keep credentials out of the process list."""
    indexes = configured_indexes()
    added = {"SSL_CERT_FILE": indexes.certificates, "UV_INSECURE_HOST": " ".join(indexes.trusted_hosts)}
    if not os.environ.get("UV_INDEX_URL"):
        added["UV_DEFAULT_INDEX"] = indexes.default
    if indexes.extra_from_pip:
        # pip looks in all of its indexes for the best version.
        added |= {"UV_EXTRA_INDEX_URL": " ".join(indexes.extra), "UV_INDEX_STRATEGY": "unsafe-best-match"}
    env = dict(os.environ)
    env |= {name: value for name, value in added.items() if value and not env.get(name)}
    # With this set, the bytecode would land where no backend looks for it.
    env.pop("PYTHONPYCACHEPREFIX", None)
    return env
