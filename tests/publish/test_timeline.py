"""What a history marks as a change, and what it never compares."""

from contextlib import ExitStack
from dataclasses import replace

import pytest
from stores import RUN, Bench, calls

from runner.publish.history import tracks
from runner.publish.runs import current, in_order
from runner.publish.timeline import news, timeline
from runner.results.samples import load_samples
from runner.spec.backend import Action
from runner.spec.case import Case, Expect
from runner.store.reader import open_results
from runner.store.records import RepoFacts


@pytest.fixture
def measured(tmp_path_factory):
    """One folder's samples: each backend's calls, on some day and machine."""
    with ExitStack() as stack:

        def measured(day, backends, machine="m", call=None, **cell):
            bench = Bench(tmp_path_factory.mktemp("run"))
            bench.run = replace(
                RUN, started=f"2026-01-{day:02}T00:00:00Z", machine=replace(RUN.machine, id=machine)
            )
            for backend, samples in backends.items():
                bench.cell(backend, samples, **{"version": f"{day}.0", **cell})
                if call:
                    bench.backends[backend] = replace(
                        bench.backends[backend], tasks={"find": Action(call=call)}
                    )
            bench.write()
            return load_samples(stack.enter_context(open_results(bench.folder)))

        yield measured


def answers(ms=10, wrong="", cases="abc", **fields):
    times = [ms * (1 + step / 100) for step in range(6)]
    return [
        sample
        for case in cases
        for sample in calls(case, *times, grade="wrong" if case in wrong else "exact", **fields)
    ]


def lines(*folders):
    (track,) = tracks(folders)
    return timeline(track).lines


def said(line):
    return [(move.text.partition(":")[0], move.is_better, list(move.cases)) for move in line.moves]


def test_runs_go_by_date_and_a_change_names_its_cases(measured):
    old, new = measured(1, {"t": answers(wrong="a")}), measured(2, {"t": answers(wrong="bc")})
    first, second = lines(new, old)
    assert [(line.version, line.right) for line in (first, second)] == [("1.0", "2/3"), ("2.0", "1/3")]
    assert said(first) == []
    assert said(second) == [
        ("Lost 2 right answers", False, ["b", "c"]),
        ("Gained 1 right answer", True, ["a"]),
    ]
    (found,) = news(map(timeline, tracks([new, old])))[new]
    assert (found.backend, found.version, len(found.moves)) == ("t", "1.0 → 2.0", 2)


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (answers(11), []),
        (answers(30), [("Slower", False, [])]),
        (answers(3), [("Faster", True, [])]),
        (answers(reply_bytes=41), []),
        (answers(reply_bytes=80), [("More tokens", False, ["a", "b", "c"])]),
    ],
)
def test_only_a_change_beyond_the_noise_is_marked(measured, after, expected):
    assert said(lines(measured(1, {"t": answers()}), measured(2, {"t": after}))[1]) == expected


def test_a_large_step_in_time_that_is_not_sure_is_called_noise(measured):
    unsteady = [sample for case in "abc" for sample in calls(case, 3, 90, 5, 70)]
    _, line = lines(measured(1, {"t": answers()}), measured(2, {"t": unsteady}))
    assert said(line) == []
    assert line.notes[0].startswith("The step in time may be noise: +")


def test_a_score_that_moves_is_marked_with_each_cases_step(measured):
    scored = {"recall": 1.0, "expect": Expect(("a.py",))}
    before = answers(precision=1.0, **scored)
    after = answers(cases="ac", precision=1.0, **scored) + answers(cases="b", precision=0.25, **scored)
    (move,) = lines(measured(1, {"t": before}), measured(2, {"t": after}))[1].moves
    assert (move.text, move.cases) == ("Lower f1: 1.000 → 0.800", {"b": "1.00 → 0.40"})


def test_a_time_is_set_only_against_one_from_the_same_machine(measured):
    first, other, again = lines(
        measured(1, {"t": answers(10)}),
        measured(2, {"t": answers(900, wrong="a")}, machine="other"),
        measured(3, {"t": answers(40, wrong="a")}),
    )
    assert [line.time for line in (first, other, again)] == ["10 ms", "other machine", "41 ms"]
    assert said(other) == [("Lost 1 right answer", False, ["a"])]
    assert other.notes == ["On another machine, so times are not compared."]
    (slower,) = again.moves
    assert slower.text.startswith("Slower: +300%")
    assert slower.change.old is first.point.side


def test_a_failure_and_its_end_are_marked(measured):
    failing = answers(status="error", reason="crashed", accepted=False, cases="a")
    _, failed, mended = lines(
        *(measured(day, {"t": each}) for day, each in enumerate((answers(), failing, answers()), 1))
    )
    assert (failed.right, failed.moves[0].text) == ("failed", "New failure: crashed")
    assert mended.moves[0].text == "No longer fails"


def test_a_case_that_now_expects_another_answer_is_no_change_of_the_tool(measured):
    cases = tuple(
        Case(id_, {"kind": id_}, expect=Expect(("b.py" if id_ == "a" else "a.py",))) for id_ in "abc"
    )
    _, line = lines(measured(1, {"t": answers()}), measured(2, {"t": answers(wrong="ab")}, cases=cases))
    assert said(line) == [("Lost 1 right answer", False, ["b"])]
    assert line.notes == ["Some cases differ, and count towards no change."]


def test_a_change_that_the_repo_or_the_grader_may_have_made_is_in_doubt(measured):
    facts = RepoFacts("pypi: r==2", "other", 1, 1, "python")
    new = measured(2, {"t": answers(wrong="a", rules=1)}, repo_facts=facts)
    (move,) = lines(measured(1, {"t": answers()}), new)[1].moves
    assert move.doubts == ["the grading rules differ", "the repo's files differ"]


def test_a_change_with_the_same_tool_or_another_call_is_in_doubt(measured):
    old = measured(1, {"t": answers()}, key="k")
    doubts = [
        lines(old, measured(2, {"t": answers(wrong="a")}, **new))[1].moves[0].doubts
        for new in ({"key": "k"}, {"key": "k", "code": {"tool.py": "edited"}}, {"call": "ask-harder"})
    ]
    assert doubts == [
        ["no change to the tool was noticed"],
        [],
        ["the spec asks or grades it in another way"],
    ]


def test_a_cell_that_a_copied_folder_kept_is_one_measurement(measured):
    first, copy, later = (measured(day, {"t": answers()}) for day in (1, 1, 2))
    assert [line.point.side.samples for line in lines(first, copy, later)] == [first, later]


def test_specs_that_share_names_and_no_question_have_separate_histories(measured):
    folders = [measured(day, {"t": answers(cases=cases)}) for day, cases in enumerate(("ab", "xy", "ab"), 1)]
    found = tracks(folders)
    assert [[point.side.samples for point in track.points] for track in found] == [folders[::2], folders[1:2]]
    assert [run.samples for run in current(in_order(folders), found)] == [folders[2], folders[1]]


def test_a_run_stays_current_while_most_of_it_was_not_measured_again(measured):
    whole, part = measured(1, dict.fromkeys("tuv", answers())), measured(1, {"t": answers()})
    runs = in_order([whole, part])
    assert [run.address for run in runs] == ["runs/2026-01-01-test.2/", "runs/2026-01-01-test/"]
    assert current(runs, tracks([whole, part])) == runs
