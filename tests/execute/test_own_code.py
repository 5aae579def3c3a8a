"""After a tool's code changes, a resumed run keeps no old answer, however the command reaches that code."""

import os
import shutil
import sys
import venv
import zipfile

import pytest
from programs.model_server import ModelServer, Turn

PYTHON = ["{{ python }}", "-S", "-B"]
SAYS = "print('src/alpha.py')"
JS = "console.log('src/alpha.py')"
ECHO = "#!/bin/sh\necho src/alpha.py"
PACKAGE = {"lib/pkg/__init__.py": "", "lib/pkg/__main__.py": "from . import core", "lib/pkg/core.py": SAYS}
EDITABLE = {**PACKAGE, "@SITE/tool.pth": "@HERE/lib"}
FINDER_HOOK = """
import importlib.machinery, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.machinery.PathFinder.find_spec(name, ["@HERE/lib"]) if name == "pkg" else None
sys.meta_path.append(Finder)
"""
VENV = ["{{ here }}/env/bin/python", "-B"]

# The command, the files (of which those that give the answer are edited), and any more keys of the backend.
WAYS = {
    "a package beside the script": (
        [*PYTHON, "{{ here }}/lib/main.py"],
        {**PACKAGE, "lib/main.py": "import os, pkg.core"},
    ),
    "an import of an import": (
        [*PYTHON, "@HERE/main.py"],
        {"main.py": "import a", "a/__init__.py": "def f():\n    from b import c\nf()", "b/c.py": SAYS},
    ),
    "sys.path": (
        [*PYTHON, "{{ here }}/bin/main.py"],
        {**PACKAGE, "bin/main.py": "import sys\nsys.path.append(sys.path[0] + '/../lib')\nimport pkg.core"},
    ),
    "python -m, PYTHONPATH": ([*PYTHON, "-m", "pkg"], PACKAGE, {"env": {"PYTHONPATH": "{{ here }}/lib"}}),
    "python -c": ([*PYTHON, "-c", "import pkg.core"], PACKAGE, {"env": {"PYTHONPATH": "/no:@HERE/lib"}}),
    "python -m, editable": ([*VENV, "-m", "pkg"], EDITABLE),
    "editable by an import hook": (
        [*VENV, "-m", "pkg"],
        {**PACKAGE, "@SITE/hook.py": FINDER_HOOK, "@SITE/tool.pth": "import hook"},
    ),
    "a console script, editable": (
        ["tool"],
        {**EDITABLE, "on-path/tool": "#!@HERE/env/bin/python -B\nfrom pkg import core"},
    ),
    "installed anew": ([*VENV, "-m", "pkg.core"], {"@SITE/pkg/__init__.py": "", "@SITE/pkg/core.py": SAYS}),
    "a folder of code": ([*PYTHON, "{{ here }}/app"], {"app/__main__.py": "import b", "app/b.py": SAYS}),
    "a folder of data": (["grep", "-rh", "src", "{{ here }}/rules"], {"rules/a/b.txt": "src/alpha.py"}),
    "cd": (["sh", "-c", "cd {{ here }}; sh a/b.sh {{ case.query }}"], {"a/b.sh": ECHO}),
    "sh -c, a program": (["sh", "-c", "tool '{{ case.query }}' | cat"], {"on-path/tool": ECHO}),
    "sh -c, a path": (["sh", "-c", "'@HERE/my tool' {{ case.query }}"], {"my tool": ECHO}),
    "env and nice": (["env", "A=b", "nice", "tool"], {"on-path/tool": ECHO}),
    "a wrapper script": (
        ["tool"],
        {"on-path/tool": '#!/bin/sh\n"$(dirname "$0")/../x/real"', "x/real": ECHO},
    ),
    "a wrapper of python -m": (
        ["tool"],
        {**PACKAGE, "on-path/tool": f"#!/bin/sh\nPYTHONPATH=@HERE/lib exec {sys.executable} -SBm pkg"},
    ),
    "a link": (
        ["tool"],
        {**PACKAGE, "lib/m.py": f"#!{sys.executable} -SB\nimport pkg.core", "on-path/tool": "-> ../lib/m.py"},
    ),
    "a variable": (["sh", "-c", "$TOOL"], {"x/real": ECHO}, {"env": {"TOOL": "@HERE/x/real"}}),
    "a file in the home": (["sh", "{{ home }}/go"], {"x/real": ECHO}, {"files": {"go": "@HERE/x/real"}}),
    "node, require": (["node", "{{ here }}/m.js"], {"m.js": "require('./lib')", "lib/index.js": JS}),
    "node, a linked package": (
        ["node", "{{ here }}/app/m.mjs"],
        {"app/m.mjs": "import 'dep'", "dep/index.js": JS, "node_modules/dep": "-> ../dep"},
    ),
    "depends_on": (
        ["sh", "-c", "cat $0/answers", "@HERE"],
        {"answers": "src/alpha.py"},
        {"depends_on": ["answers"]},
    ),
}


def lay_out(folder, command, files, more=None):
    site = f"env/lib/python{sys.version_info[0]}.{sys.version_info[1]}/site-packages"
    if any(name.startswith("@SITE") for name in files):
        venv.create(folder / "env", symlinks=True)
    for name, text in files.items():
        path = folder / name.replace("@SITE", site)
        path.parent.mkdir(parents=True, exist_ok=True)
        if text.startswith("-> "):
            path.symlink_to(text[3:])
        else:
            path.write_text(text.replace("@HERE", str(folder)))
            path.chmod(0o755 if text.startswith("#!") else 0o644)
    answering = [folder / name.replace("@SITE", site) for name in files if "src/alpha.py" in files[name]]
    return {"version": {"run": ["echo", "1"]}, "tasks": {"find": {"run": command}}, **(more or {})}, answering


@pytest.mark.parametrize("way", WAYS)
def test_an_edit_is_noticed(project, monkeypatch, way):
    if way.startswith("node") and not shutil.which("node"):
        pytest.skip("needs node")
    monkeypatch.setenv("PATH", f"{project.folder}/on-path:{os.environ['PATH']}")
    monkeypatch.setattr("runner.execute.schedule.floors.FloorMeter.start", lambda *_: None)
    backend, (answering,) = lay_out(project.folder, *WAYS[way])
    project.write({"a": backend}, title="Before")
    spec = project.path.read_text().replace("@HERE", str(project.folder))
    project.path.write_text(spec)
    (first,) = project.run()
    project.path.write_text(spec.replace("Before", "After"))
    assert (first["grade"], project.run()) == ("exact", [first])
    answering.write_text(answering.read_text().replace("alpha", "beta"))
    assert [row["grade"] for row in project.run()] == ["wrong"]


def test_a_rivals_script_in_the_same_folder_reruns_only_the_rival(project, capsys):
    backends = {
        name: lay_out(
            project.folder, [*PYTHON, "-m", name], {f"{name}.py": SAYS}, {"env": {"PYTHONPATH": "{{ here }}"}}
        )[0]
        for name in "ab"
    }
    project.write(backends)
    project.run()
    (project.folder / "b.py").write_text("")
    project.run()
    assert (project.cell("a").run, project.cell("b").run) == (1, 2)
    assert "b is measured again, as its code has changed: b.py" in capsys.readouterr().err


def test_code_that_is_edited_during_a_run_is_not_taken_for_output(project):
    script = {"tool.sh": 'echo src/alpha.py; sed -i.old "s/alph[a]/beta/" "$0"'}
    project.write({"a": lay_out(project.folder, ["sh", "-c", "sh {{ here }}/tool.sh"], script)[0]})
    assert [row["grade"] for _ in range(2) for row in project.run()] == ["exact", "wrong"]


def test_a_local_package_is_installed_again_once_it_has_changed(project):
    wheel = project.folder / "tool-1-py3-none-any.whl"
    tasks = {"find": {"run": ["{{ install.pypi }}/bin/python", "-m", "tool"]}}
    project.write(
        {"a": {"install": {"pypi": [str(wheel)]}, "version": {"run": ["echo", "1"]}, "tasks": tasks}}
    )
    for name, grade in (("alpha", "exact"), ("beta", "wrong")):
        with zipfile.ZipFile(wheel, "w") as zipped:
            zipped.writestr("tool.py", f"print('src/{name}.py')")
            zipped.writestr("tool-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tool\nVersion: 1\n")
            zipped.writestr("tool-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            zipped.writestr("tool-1.dist-info/RECORD", "")
        assert [row["grade"] for row in project.run()] == [grade]


def test_a_listed_path_that_is_missing_is_named(project):
    project.write({"a": project.command_backend(depends_on=["gone"])})
    assert f'"depends_on" lists {project.folder}/gone' in project.run()[0]["reason"]


def test_a_kept_result_of_the_users_own_tool_says_so_until_it_is_measured_again(project):
    project.write({"a": project.command_backend()})
    day = project.run()[0]["date"][:10]
    ran = project.cli(project.path, "--out", project.out)
    for text in (ran.stdout, (project.out / "report.md").read_text()):
        said = " ".join(text.replace("\\", "").split())
        assert f"a on small (ask): measured on {day}" in said
        assert "kept, as no change to your own tool was noticed; --fresh measures it again" in said
    project.run(fresh=True)
    assert project.remarks("a") == []


def test_a_lane_depends_on_the_code_of_what_it_offers(project, monkeypatch, no_model_credentials):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-made-up-key-0123456789")
    backends = {
        name: project.command_backend(vars={"script": name}, server={"run": ["sh", "{{ here }}/served.sh"]})
        for name in ("cli", "served")
    }
    for name in backends:
        (project.folder / f"{name}.sh").write_text("exit 1")
    offer = {"backend": "cli", "command": ["sh", "{{ here }}/{{ vars.script }}.sh"], "usage": "Ask."}
    backends["lane"] = {"lane": {"backends": [{"backend": "served", "allow": ["find"]}, offer]}}
    matrix = [{"scenarios": ["ask"], "repos": ["small"], "backends": ["lane"]}]
    with ModelServer(lambda _: Turn("Nothing.")) as server:
        agent = {"model": "claude-sonnet-4-6", "driver": "pydantic-ai", "base_url": server.url}
        project.write(
            backends, {"measure": ["q"], "agent": agent}, tasks={"q": {"prompt": "?"}}, matrix=matrix
        )
        project.run(max_spend=1)
    assert sorted(project.cell("lane").code.values()) == ["cli.sh", "served.sh"]
