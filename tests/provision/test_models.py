import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import runner
from runner.errors import CellError, NotAvailableError
from runner.load.loader import load_spec
from runner.provision.models import fetch_model
from runner.spec.backend import Model
from runner.spec.text import SpecError

READS = {"find": {"run": ["cat", "{{ install.model }}/answer"]}}


def with_model(project, name, **more):
    model = {"name": "{{ vars.model }}", "default": "makers/own"}
    return project.command_backend(install={"model": model}, vars={"model": name}, tasks=READS, **more)


def test_a_folder_is_recorded_said_to_be_no_default_and_measured_again_when_it_changes(project):
    folder = project.folder / "weights"
    folder.mkdir()
    (folder / "answer").write_text("src/alpha.py")
    project.write({"x": with_model(project, "./weights"), "plain": project.command_backend()})
    assert [row["grade"] for row in project.run() if row["backend"] == "x"] == ["exact"]
    before = project.cell("x").model
    assert (before.name, project.cell("plain").model) == (str(folder), None)
    assert before.bytes == project.cell("x").install_bytes >= len("src/alpha.py")

    results = runner.open_results(project.out)
    said = f"x ran with the model {folder}, not with its default, makers/own."
    report = results._report
    assert said in report.summary[-1].sentences
    assert said in report.decision.jobs[0].notes
    assert all(
        said in grid.notes for chapter in (*report.chapters, *report.overview) for grid in chapter.grids
    )
    assert said in results.verdicts[0]["text"]
    assert before.revision[:12] in results.report()

    shutil.copytree(project.out, project.folder / "old")
    (folder / "answer").write_text("src/beta.py")
    assert [row["grade"] for row in project.run() if row["backend"] == "x"] == ["wrong"]
    assert project.cell("x").model.revision != before.revision
    compared = project.cli("compare", "old", "out").stdout.replace("\\", "")
    assert f"in the new run, x had {folder} in place of makers/own" in compared
    assert f"The models differ: x {folder} at {before.revision[:12]} → " in compared


@pytest.mark.parametrize("name", ["MiniLM", "a/b/c", "a/..", "-x/y", "{{ case.query }}"])
def test_a_bad_name_is_refused(project, name):
    project.write({"x": project.command_backend(install={"model": {"name": name}})})
    with pytest.raises(SpecError, match="model's name"):
        load_spec(project.path)


def test_a_missing_folder_fails_only_its_backend(project):
    project.write({"x": with_model(project, "./nowhere"), "plain": project.command_backend()})
    project.run()
    assert (project.cell("x").state, project.cell("plain").state) == ("failed", "done")
    assert "does not exist" in project.cell("x").reason


def test_a_model_that_the_hub_lacks_is_na_only_if_it_is_optional(project, monkeypatch):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for optional, error in ((True, NotAvailableError), (False, CellError)):
            with pytest.raises(error, match=r"makers/own.*404"):
                fetch_model(Model("makers/own"), project.cache, optional=optional)
        hub.shutdown()


@pytest.mark.registry
def test_files_of_a_real_model_are_fetched_once(project, monkeypatch):
    model = Model("Xenova/all-MiniLM-L6-v2", files=("config.json",))
    folder, fetched = fetch_model(model, project.cache, optional=False)
    assert (os.listdir(folder), len(fetched.revision)) == (["config.json"], 40)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert fetch_model(model, project.cache, optional=False) == (folder, fetched)
