import json
import subprocess
import sys

from runner.shipped import ROOT


def test_the_indexer_gets_the_stated_roots_and_those_of_every_project(tmp_path):
    files = {
        "pyproject.toml": '[tool.pyright]\nextraPaths = ["tools"]\n',
        "pyrightconfig.json": '// Not plain JSON.\n{"include": []}',
        "src/shop/__init__.py": "",
        "plugins/till/setup.py": "",
        "plugins/till/lib/__init__.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    command = [sys.executable, ROOT / "adapters/python_key.py", "/bin/cat", "scip-pyrightconfig.json"]
    settings = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert settings["extraPaths"] == ["tools", "src", ".", "plugins/till"]
