import shutil

import pytest


@pytest.mark.parametrize("is_there", [True, False])
def test_a_program_on_the_path_stands_in_for_a_package_that_cannot_be_had(project, monkeypatch, is_there):
    (project.folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(project.folder))  # Without npm.
    if is_there:
        (project.folder / "tool").write_text("#!/bin/sh\necho src/alpha.py\n")
        (project.folder / "tool").chmod(0o755)
    backend = {
        "install": {"npm": ["tool@1.0.0"], "optional": True},
        "programs": {"tool": "{{ install.npm }}/node_modules/tool/tool"},
        "version": {"run": ["tool"]},
        "tasks": {"find": {"run": ["tool"]}},
    }
    project.write({"tool": backend})
    (row,) = project.run()
    assert (row["status"], row["grade"]) == (("ok", "exact") if is_there else ("na", None))
