"""What is noted of the machine."""

from runner.execute.machine import this_machine


def test_the_version_of_node_is_noted_and_changes_no_resume_key(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    without = this_machine()
    (tmp_path / "node").write_text("#!/bin/sh\necho v24.15.0\n")
    (tmp_path / "node").chmod(0o755)
    with_node = this_machine()
    assert (without.node, with_node.node) == (None, "24.15.0")
    assert without.id == with_node.id
