"""Each real indexer on a repo of two packages, with nothing installed and one import that is missing."""

import os
import shutil
import venv

import pytest
import yaml
from project import needs_npm

pytestmark = pytest.mark.registry

# In each, `open` of Door is called on one line of the other package. That of Box is its namesake.
PYTHON = {
    "pyproject.toml": '[tool.pyright]\ninclude = ["src"]\n',
    "src/shop/__init__.py": "from .doors import Box as Box, Door as Door\n",
    "src/shop/doors.py": "class Door:\n    def open(self): pass\nclass Box:\n    def open(self): pass\n",
    "tests/test_walk.py": 'import missing, shop\ndef test_walk():\n    missing.f("🚀", shop.Door().open())\n'
    "    shop.Box().open()\n",
}
TYPESCRIPT = {
    "doors/package.json": '{"name": "@shop/doors", "version": "1.0.0", "main": "dist/index.js"}',
    "doors/src/index.ts": "export class Door {\n  open() {}\n}\nexport class Box {\n  open() {}\n}\n",
    "app/tsconfig.json": '{"extends": "missing/base.json", // A comment.\n'
    '"compilerOptions": {"fromTheFuture": true, "paths": {"~/*": ["./src/*"]}}}',
    "app/src/all.ts": 'export * from "@shop/doors";\n',
    "app/src/walk.ts": 'import { Box, Door } from "~/all"; import f from "missing";\nfunction walk() {\n'
    '  f("🚀", new Door().open());\n  new Box().open();\n}\n',
}
GO = {
    "go.mod": "module example.com/shop\n\ngo 1.99\n",
    "doors/doors.go": "package doors\nfunc (Door) Open() int { return 1 }\nfunc (Box) Open() {}\n"
    "type Door struct{}\ntype Box struct{}\n",
    "walk.go": 'package shop\nimport ("example.com/missing"; "example.com/shop/doors"); func Walk() {\n'
    '\tmissing.F("🚀", doors.Door{}.Open())\n\tdoors.Box{}.Open()\n}\n',
}
JAVA = {
    "lib/doors/Door.java": "package doors; public class Door {\n  public int open() { return 1; }\n}\n",
    "lib/doors/Box.java": "package doors; public class Box {\n  public void open(int[] a) { a.clone(); }\n}\n",
    "app/Walk.java": "import doors.*; import missing.M;\nclass Walk { void walk() {\n"
    '\tM.f("🚀", new Door().open());\n\tnew Box().open(null);\n} }\n',
}
RUST = {
    "Cargo.toml": '[workspace]\nmembers = ["doors", "app"]\n',
    "doors/Cargo.toml": '[package]\nname = "shop-doors"\nedition = "2021"\n',
    "doors/src/lib.rs": "pub struct Door; impl Door {\n    pub fn open(&self) {}\n}\n"
    "pub struct Crate; impl Crate {\n    pub fn open(&self) {}\n}\n",
    "app/Cargo.toml": '[package]\nname = "app"\nedition = "2021"\n'
    '[dependencies]\nmissing = "1"\nshop-doors = {path = "../doors"}\n',
    "app/src/lib.rs": "use shop_doors::*;\nfn walk(door: std::sync::Arc<Door>) {\n"
    '    missing::f("🚀", door.open());\n    Crate.open();\n}\n',
}
RUST_ANALYZER = os.environ.get("RUST_ANALYZER")
needs_rust_analyzer = pytest.mark.skipif(not RUST_ANALYZER, reason="set RUST_ANALYZER to the program's path")


@pytest.mark.parametrize(
    ("files", "declared", "used"),
    [
        pytest.param(PYTHON, "src/shop/doors.py", "tests/test_walk.py", marks=needs_npm, id="python"),
        pytest.param(TYPESCRIPT, "doors/src/index.ts", "app/src/walk.ts", marks=needs_npm, id="typescript"),
        pytest.param(GO, "doors/doors.go", "walk.go", id="go"),
        pytest.param(JAVA, "lib/doors/Door.java", "app/Walk.java", id="java"),
        pytest.param(RUST, "doors/src/lib.rs", "app/src/lib.rs", marks=needs_rust_analyzer, id="rust"),
    ],
)
def test_a_use_in_another_package_is_linked(project, files, declared, used):
    assert uses_of_open(project, files) == {"locations": [f"{used}:3"], "optional": [f"{declared}:2"]}


@needs_npm
def test_the_packages_of_the_machines_python_are_no_part_of_a_key(project, tmp_path, monkeypatch):
    venv.create(tmp_path / "machine")
    (packages,) = tmp_path.glob("machine/lib/*/site-packages")
    (packages / "missing.py").write_text(
        "import typing\nT = typing.TypeVar('T')\ndef make(kind: type[T]) -> T: return kind()\n"
    )
    monkeypatch.setenv("PATH", str(tmp_path / "machine/bin"), prepend=os.pathsep)
    walk = PYTHON["tests/test_walk.py"] + "    missing.make(shop.Door).open()\n"
    expect = uses_of_open(project, {**PYTHON, "tests/test_walk.py": walk})
    assert expect["locations"] == ["tests/test_walk.py:3"]


def test_a_java_use_that_only_error_recovery_resolves_is_optional(project):
    more = (
        "import doors.*; import missing.M;\nclass More { void more() {\n"
        "\tM.f(() -> new Door().open());\n\tnew Thread(() -> new Door().open());\n"
        "\tjava.util.Optional.of(new Door()).map(door -> door.open());\n} }\n"
    )
    assert uses_of_open(project, {**JAVA, "app/More.java": more}) == {
        "locations": ["app/More.java:4", "app/More.java:5", "app/Walk.java:3"],
        "optional": ["app/More.java:3", "lib/doors/Door.java:2"],
    }


def uses_of_open(project, files):
    shutil.rmtree(project.repo)
    for name, text in files.items():
        (project.repo / name).parent.mkdir(parents=True, exist_ok=True)
        (project.repo / name).write_text(text, encoding="utf-8")
    matrix = [{"scenarios": ["hard-uses"], "repos": ["shop"], "backends": ["ripgrep"]}]
    spec = {
        "include": ["builtin:scenarios.yaml"],
        "repos": {"shop": {"source": {"path": "repo"}}},
        "matrix": matrix,
    }
    project.path.write_text(yaml.safe_dump(spec))
    program = ["--program", f"rust-analyzer={RUST_ANALYZER}"] if files is RUST else []
    done = project.cli("cases", project.path, *program)
    assert done.returncode == 0, done.stderr
    (case,) = (case for case in yaml.safe_load(done.stdout) if case["qualified"].lower() == "door.open")
    assert case["stratum"] == "shared"
    return case["expect"]
