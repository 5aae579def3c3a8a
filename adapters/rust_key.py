"""Runs a Rust indexer so that a workspace's crates resolve one another, though no crate can be fetched.

Without its dependencies, Cargo reports no links between crates at all. So the crates are described in
rust-project.json, with the links that stay inside the repo.

Usage, in a copy of the repo: rust_key.py COMMAND...
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

LIBRARIES = {"lib", "rlib", "dylib", "cdylib", "staticlib", "proc-macro"}
STANDARD = ("core", "alloc", "std")  # Each is built on those before it.


def workspace_packages(repo: Path) -> list[Any]:
    """Of every workspace in the repo. A manifest that Cargo refuses is left out."""
    packages: dict[str, Any] = {}
    for manifest in sorted(repo.rglob("Cargo.toml"), key=lambda path: (len(path.parts), path)):
        if str(manifest) not in packages:
            command = ["cargo", "metadata", "--no-deps", "--format-version=1", f"--manifest-path={manifest}"]
            done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
            listed = json.loads(done.stdout)["packages"] if done.returncode == 0 else []
            packages |= {package["manifest_path"]: package for package in listed}
    return list(packages.values())


def default_features(package: Any) -> list[str]:
    features = ["default"]
    for name in features:
        enabled = package["features"].get(name, ())
        features += [each for each in enabled if each in package["features"] and each not in features]
    return features


def crates(packages: list[Any]) -> list[object]:
    targets = [(package, target) for package in packages for target in package["targets"]]
    libraries = {
        os.path.dirname(package["manifest_path"]): (number, target["name"])
        for number, (package, target) in enumerate(targets)
        if LIBRARIES & set(target["kind"])
    }

    def links(number: int, package: Any) -> list[object]:
        own = {"path": os.path.dirname(package["manifest_path"]), "rename": None}
        found = (
            (each["rename"], libraries.get(each.get("path"))) for each in [own, *package["dependencies"]]
        )
        names = {library[0]: rename or library[1] for rename, library in found if library}
        return [
            {"crate": crate, "name": name.replace("-", "_")}
            for crate, name in names.items()
            if crate != number
        ]

    return [
        {
            "display_name": target["name"],
            "version": package["version"],
            "root_module": target["src_path"],
            "edition": target["edition"],
            "deps": links(number, package),
            "cfg": ["test", *(f'feature="{name}"' for name in default_features(package))],
            "is_workspace_member": True,
        }
        for number, (package, target) in enumerate(targets)
    ]


def standard_crates(folder: str) -> list[object]:
    """Cargo cannot link these either, and then no method of a String or a Vec is known."""
    return [
        {
            "display_name": name,
            "root_module": f"{folder}/{name}/src/lib.rs",
            "edition": "2024",
            "deps": [{"crate": crate, "name": STANDARD[crate]} for crate in range(number)],
            "is_workspace_member": False,
        }
        for number, name in enumerate(STANDARD)
    ]


if __name__ == "__main__":
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    standard = f"{sysroot}/lib/rustlib/src/rust/library"
    project = {
        "sysroot": sysroot,
        "sysroot_src": standard,
        "sysroot_project": {"crates": standard_crates(standard)},
        "crates": crates(workspace_packages(Path.cwd())),
    }
    description = Path("rust-project.json")
    description.unlink(missing_ok=True)
    description.write_text(json.dumps(project), encoding="utf-8")
    os.execv(sys.argv[1], sys.argv[1:])
