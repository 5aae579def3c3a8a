import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest
from project import needs_npm

from runner.errors import CellError, NotAvailableError
from runner.provision.activation import activation_variables
from runner.provision.installs import cached_install, install
from runner.spec.backend import Install

DEMO = Install(pypi=("demo==1.0",))


@pytest.fixture
def index(site):
    (site.folder / "simple/demo").mkdir(parents=True)
    with zipfile.ZipFile(site.folder / "simple/demo/demo-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("demo.py", "def main(): print('hello')")
        for name, text in {
            "METADATA": "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            "entry_points.txt": "[console_scripts]\ndemo = demo:main\n",
            "RECORD": "",
        }.items():
            wheel.writestr(f"demo-1.0.dist-info/{name}", text)
    return site


def says(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_a_pypi_install_is_compiled_copied_and_shared(index, cache, tmp_path, monkeypatch):
    (tmp_path / "uv.toml").write_text("offline = true\n")
    monkeypatch.chdir(tmp_path)
    assert cached_install(DEMO, cache) is None
    installed = install(DEMO, cache)
    site_packages = Path(installed.places["site_packages"])
    assert list(site_packages.glob("__pycache__/demo.*.pyc"))
    assert (site_packages / "demo.py").stat().st_nlink == 1
    assert says(installed.bin_dirs[0] / "demo") == "hello\n"
    assert installed.packages == ("demo==1.0",)
    index.asked.clear()
    assert install(Install(pypi=DEMO.pypi, optional=True), cache) == cached_install(DEMO, cache) == installed
    assert index.asked == []


def test_an_install_killed_halfway_leaves_no_client_and_is_redone(index, cache, wait_until, ended):
    code = """
import pathlib, sys
from runner.provision.installs import Cache, Install, install
install(Install(pypi=("demo==1.0",)), Cache(pathlib.Path(sys.argv[1])))
"""
    index.gate.clear()
    with subprocess.Popen([sys.executable, "-c", code, cache.root], cwd=Path(__file__).parents[2]) as run:
        try:
            wait_until(lambda: any(path.endswith(".whl") for path in index.asked))
            clients = psutil.Process(run.pid).children(recursive=True)
        finally:
            run.kill()
    assert clients
    wait_until(lambda: all(ended(client.pid) for client in clients))
    assert cached_install(DEMO, cache) is None
    index.gate.set()
    assert says(install(DEMO, cache).bin_dirs[0] / "demo") == "hello\n"


@pytest.mark.parametrize("package", ["absent", "demo==2.0"])
def test_a_missing_package_fails_unless_optional(index, cache, package):
    with pytest.raises(CellError, match=package):
        install(Install(pypi=(package,)), cache)
    with pytest.raises(NotAvailableError, match=package):
        install(Install(pypi=(package,), optional=True), cache)


def test_a_broken_optional_package_is_a_failure(index, cache):
    next(index.folder.rglob("*.whl")).write_text("not a wheel")
    with pytest.raises(CellError, match="demo"):
        install(Install(pypi=DEMO.pypi, optional=True), cache)


@pytest.mark.parametrize("registry", ["pypi", "npm", "conda"])
def test_a_package_is_never_an_option(cache, registry):
    with pytest.raises(CellError, match="not options"):
        install(Install(**{registry: ("--help",)}), cache)


def test_without_npm_its_packages_are_not_available(cache, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NotAvailableError, match="npm is not on PATH"):
        install(Install(npm=("anything",)), cache)


@needs_npm
@pytest.mark.parametrize("scripts", [False, True])
def test_npm_scripts_run_only_when_allowed(cache, tmp_path, write, monkeypatch, scripts):
    manifest = {"name": "demo", "version": "1.0.0", "scripts": {"postinstall": "touch ran"}}
    write(tmp_path, {"package/package.json": json.dumps(manifest)})
    packed = shutil.make_archive(tmp_path / "demo", "gztar", tmp_path, "package")
    monkeypatch.setenv("npm_config_global", "true")
    installed = install(Install(npm=(packed,), scripts=scripts), cache)
    assert installed.packages == ("demo==1.0.0",)
    assert Path(installed.places["npm"], "node_modules/demo/ran").exists() == scripts


def test_activation_gives_the_packages_variables_and_none_of_the_users(tmp_path, write, monkeypatch):
    monkeypatch.setenv("SECRET", "hidden")
    exports = 'export ROOT="$CONDA_PREFIX/x$SECRET" STATE="$HOME/state" CONDA_BACKUP_ROOT=1; echo noise'
    prefix = write(
        tmp_path / "prefix",
        {"etc/conda/activate.d/a.sh": exports, "etc/conda/env_vars.d/b.json": '{"B": "1"}'},
    )
    assert activation_variables(prefix) == {"ROOT": f"{prefix}/x", "B": "1"}


@pytest.mark.registry
def test_a_real_conda_install(cache):
    installed = install(Install(conda=("ripgrep",)), cache)
    version = says(installed.bin_dirs[0] / "rg", "--version").split()[1]
    assert f"ripgrep=={version}" in installed.packages
    with pytest.raises(NotAvailableError):
        install(Install(conda=("ripgrep=999",), optional=True), cache)


@pytest.mark.registry
@needs_npm
def test_a_real_npm_install(cache):
    installed = install(Install(npm=("semver@7.6.3",)), cache)
    assert says(installed.bin_dirs[0] / "semver", "-i", "minor", "1.2.3") == "1.3.0\n"
    with pytest.raises(NotAvailableError):
        install(Install(npm=("semver@99.0.0",), optional=True), cache)
