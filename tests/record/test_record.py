"""Every command that reads results, on a record."""

import json
import lzma
import shutil
from pathlib import Path

import pytest
import yaml
from project import only

import runner
from runner.errors import UsageError
from runner.store import packing

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
MAY_QUOTE = {"command", "reason", "inputs"}


@pytest.fixture
def record(planted, tmp_path):
    return shutil.copytree(planted.record, tmp_path / "moved")


def exported(command, folder, *flags):
    return list(map(json.loads, command("export", folder, "--format", "jsonl", *flags).stdout.splitlines()))


def edit(record, column, change):
    path = record / packing.RECORD_NAME
    lines = list(map(json.loads, lzma.decompress(path.read_bytes()).splitlines()))
    (line,) = (line for line in lines[1:] if (line["table"], line["column"]) == ("samples", column))
    key = "texts" if "texts" in line else "values"
    line[key] = list(map(change, line[key]))
    path.write_bytes(lzma.compress("\n".join(map(json.dumps, lines)).encode(), preset=0))


def test_it_has_every_sample_with_its_figures_and_locations(planted, record, command):
    def figures(folder):
        whole = {"reply", "raw_reply", "stderr", "expect", "checks", "earlier_calls"}
        rows = exported(command, folder, "--replies")
        return [{name: row[name] for name in row.keys() - MAY_QUOTE - whole} for row in rows]

    kept = figures(record)
    assert kept == figures(planted.out)
    assert only(kept, backend="lines", case="placed")[0]["locations"] == [
        {"path": "src/alpha.py", "first": 1, "last": 1, "hit": True, "free": False}
    ]


def test_its_verdicts_and_tables_are_those_of_the_run(planted, record, command):
    def shown(folder):
        return command("verdicts", folder, "--json").stdout, command(
            "report", folder, "--format", "csv"
        ).stdout

    (verdicts, tables), (own_verdicts, own_tables) = shown(record), shown(planted.out)
    assert json.loads(verdicts)
    assert verdicts == own_verdicts
    lines = zip(tables.splitlines(), own_tables.splitlines(), strict=True)
    assert [(line, own) for line, own in lines if line != own and "[left out]" not in line] == []
    assert command("compare", planted.out, record, "--fail-above", "1").code == 0


def test_reading_leaves_it_as_it_is(record, command, tmp_path):
    before = {path: path.read_bytes() for path in record.iterdir()}
    assert "is a record, and is left as it is" in command("report", record).text
    command("report", record, "--out", tmp_path / "page")
    assert (tmp_path / "page/report.html").exists()
    assert {path: path.read_bytes() for path in record.iterdir()} == before


def test_a_record_of_a_record_is_the_same(record, command, tmp_path):
    command("record", record, "--out", tmp_path / "again")
    assert (tmp_path / "again/report.md").read_text() == (record / "report.md").read_text()


def test_verify_says_what_it_could_not_check(record, command):
    done = command("verify", record)
    assert done.code == 0, done.text
    assert "from their stored locations, and recomputed report.md." in done.text
    assert "A record holds no replies, so this could not be checked" in done.text
    assert "the grades of 17 samples, as the grade rests on text that the reply must hold" in done.text


@pytest.mark.parametrize(
    ("column", "change", "said"),
    [
        ("grade", lambda grade: grade and "exact", "grade"),
        ("locations", lambda text: text.replace('"first":1,"last":1', '"first":9,"last":9'), "grade"),
        ("paths", lambda text: text.replace("alpha", "beta"), "sample"),
        ("wall_ms", lambda time: time and time / 2, "report.md:"),
        ("reply", lambda text: text.replace("a", "b"), "Digest of the samples"),
    ],
)
def test_verify_finds_an_edit(record, command, column, change, said):
    edit(record, column, change)
    done = command("verify", record)
    assert done.code == 1
    assert said in done.text


def test_a_released_folder_gives_a_record_with_the_same_verdicts(command, tmp_path):
    command("record", RELEASED, "--out", tmp_path)
    assert command("verdicts", tmp_path, "--json").stdout == command("verdicts", RELEASED, "--json").stdout
    done = command("verify", tmp_path)
    assert (done.code, "grade only from a reply" in done.text) == (0, True)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda whole: whole[: len(whole) // 2], "cannot be read as a record"),
        (lambda _: b"version https://git-lfs", "cannot be read as a record"),
        (lambda _: lzma.compress(b'{"format": 2}\n[1]\n'), "cannot be read as a record"),
        (lambda _: lzma.compress(b'{"format": 99}\n'), "upgrade bench-run"),
    ],
)
def test_a_damaged_record_is_named(record, damage, said):
    path = record / packing.RECORD_NAME
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UsageError, match=said):
        runner.open_results(record)


def test_past_the_limit_none_is_read_or_written(planted, record, command, monkeypatch):
    before = (record / packing.RECORD_NAME).read_bytes()
    monkeypatch.setattr(packing, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(UsageError, match="unpacks to more than"):
        runner.open_results(record)
    with pytest.raises(UsageError, match="unpack to more than"):
        command("record", planted.out, "--out", record)
    assert (record / packing.RECORD_NAME).read_bytes() == before


def test_a_record_and_a_run_keep_out_of_each_others_folders(planted, record, command, tmp_path):
    with pytest.raises(UsageError, match="holds the results of a run"):
        command("record", record, "--out", planted.out)
    with pytest.raises(UsageError, match="no run can add to"):
        runner.run(planted.path, record)
    with pytest.raises(UsageError, match="regrade the folder of its run"):
        command("regrade", record, "--out", tmp_path / "new")


class TestAskingAgain:
    @pytest.fixture
    def ask(self, planted, command, tmp_path, monkeypatch):
        monkeypatch.setenv("BENCH_RUN_CACHE", str(tmp_path / "another cache"))

        def ask(*flags, **wanted):
            seq = only(exported(command, planted.record), **wanted)[0]["seq"]
            return command("ask-again", planted.record, seq, *flags)

        return ask

    def test_a_reply_is_the_same_in_another_cache(self, planted, ask):
        done = ask("--spec", planted.path, backend="lines", case="placed")
        assert (done.code, "The reply is the same." in done.text) == (0, True)
        assert "src/alpha.py:1:def alpha_one()" in done.stdout

    def test_a_question_is_made_again_from_its_recipe(self, planted, ask):
        done = ask("--spec", planted.path, scenario="history", backend="mcp")
        assert (done.code, done.stdout) == (0, "nothing for Count the QUOTE_subject twice\n")

    def test_another_reply_is_told_with_its_likely_cause(self, planted, ask, tmp_path):
        (tmp_path / "other/src").mkdir(parents=True)
        (tmp_path / "other/src/alpha.py").write_text("def alpha_one(): ...\n")
        done = ask(
            "--spec", planted.path, "--repo", f"small={tmp_path}/other", backend="lines", case="placed"
        )
        assert done.code == 1
        assert "The repo's files are not those that were measured." in done.text
        assert "The reply differs, but names the same places." in done.text

    def test_a_tool_that_cannot_be_asked_is_not_taken_for_another_reply(self, planted, ask, tmp_path):
        spec = yaml.safe_load(planted.path.read_text())
        spec["repos"]["small"]["source"] = {"path": str(planted.repo)}
        spec["backends"]["lines"]["version"] = {"run": ["no-such-program"]}
        (tmp_path / "spec.yaml").write_text(json.dumps(spec))
        with pytest.raises(UsageError, match=r"(?s)could not be asked again: .*--program NAME=PATH"):
            ask("--spec", tmp_path / "spec.yaml", backend="lines", case="placed")

    def test_only_a_shipped_spec_runs_unasked(self, planted, ask, command):
        with pytest.raises(UsageError, match="give its file with --spec"):
            ask(backend="lines")
        with pytest.raises(UsageError, match="has no sample 99999"):
            command("ask-again", planted.record, 99999)
