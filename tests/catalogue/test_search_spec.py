"""spec/search.yaml and its report, on a folder that stands in for a pinned repo."""

from project import only

from runner.load.loader import load_spec

SPEC = "builtin:spec/search.yaml"
FLAGS = ("--backend", "git-grep", "--backend", "fts5-unicode61-cli", "--runs", 1, "--sessions", 1)


def test_django_has_a_query_for_each_of_reacts_with_the_same_kind():
    cases = load_spec(SPEC).scenarios["search-queries"].cases
    react, django = (
        [case.inputs["kind"] for case in cases if case.repo == name] for name in ("react", "django")
    )
    assert react == django
    assert (len(react), len(set(react))) == (15, 9)


def test_the_react_queries_run_on_any_folder_with_their_truth_from_its_files(project):
    (project.repo / "build").mkdir()
    for name in ("src/hooks.js", "build/bundle.js", "notes.txt"):
        (project.repo / name).write_text("useState(ReactFiberLane)\n")

    done = project.cli(SPEC, "--out", project.out, "--repo", f"react={project.repo}", *FLAGS)

    assert done.returncode == 0, done.stderr
    rows = only(project.rows(), scenario="search-queries", warmup=False)
    truth = {row["case"]: list(row["expect"]["files"]) for row in rows}
    assert len(truth) == 15
    assert {case: files for case, files in truth.items() if files} == {
        case: ["src/hooks.js"] for case in ("useState", "Fiber", "Lane")
    }
    assert {(row["backend"], row["case"]) for row in only(rows, accepted=False)} == {
        ("fts5-unicode61-cli", "Fiber"),
        ("fts5-unicode61-cli", "Lane"),
    }
    report = (project.out / "report.md").read_text("utf-8")
    for expected in ("13/15", "0.867", "substring-identifier", "p99", "engine time"):
        assert expected in report


def test_queries_are_generated_for_a_users_own_code(project):
    project.path.write_text(
        f"include: ['{SPEC}']\n"
        "repos: {mine: {source: {path: repo}}}\n"
        "matrix: [{scenarios: [search-generated], repos: [mine], backends: [git-grep, fts5-unicode61-cli]}]\n"
    )

    done = project.cli(project.path, "--out", project.out, "--repo", "mine", *FLAGS)

    assert done.returncode == 0, done.stderr
    rows = only(project.rows(), backend="git-grep", warmup=False)
    assert {row["grade"] for row in rows} == {"exact"}
    assert [row["found"] for row in rows].count(0) == 1 < len(rows)
