import random

import pytest
from click.testing import CliRunner
from ir_measures import RR, R, Success, calc_aggregate, nDCG

import runner
from runner.cli.audit import verify
from runner.grade.paths import PathFinder
from runner.grade.reply import Rubric, read_reply
from runner.load.loader import load_spec
from runner.spec.backend import Action, ReplyRules
from runner.spec.case import Expect, Location
from runner.spec.scenario import Task

FINDER = PathFinder(["a.py", "b.py", "c.py"])
CHUNKS = Task("find", overlap=True)
REFERENCE = {
    "ndcg@1": nDCG@1, "ndcg@3": nDCG@3, "ndcg@10": nDCG@10, "recall@2": R@2, "recall@10": R@10,
    "mrr": RR, "hit@1": Success@1, "hit@5": Success@5,
}  # fmt: skip


def read(text, *expected, task=CHUNKS, lines=True, **more):
    locations = tuple(
        Location.parse(*each) if isinstance(each, tuple) else Location.parse(each) for each in expected
    )
    expect = Expect(locations=locations or None, **more)
    return read_reply(
        [text], Rubric(Action(reply=ReplyRules(lines=lines)), expect, task=task), FINDER, "/repo"
    )


def within(budget, text, *expected, **more):
    return read(text, *expected, **more).ranking.recall_within(budget, len(text) / 4)


def test_tables_equal_ir_measures_on_random_runs_with_empty_and_failed_replies(project):
    chance, spans = random.Random(7), [f"src/alpha.py:{line}-{line + 4}" for line in range(1, 150, 10)]
    cases, qrels, run = [], {}, {}
    for name in map(str, range(30)):
        judged = {span: chance.randint(0, 3) for span in chance.sample(spans, chance.randint(1, 13))}
        qrels[name] = judged | {chance.choice(spans): chance.randint(1, 3)}
        reply = chance.sample(spans, chance.randint(1, 14)) if int(name) > 3 else []
        run[name] = {span: -float(place) for place, span in enumerate(reply)}
        locations = [{"at": span, "relevance": grade} for span, grade in qrels[name].items()]
        cases.append(
            {"id": name, "say": " ".join(reply), "exit": int(name == "2"), "expect": {"locations": locations}}
        )
    tool = project.command_backend(
        tasks={"find": {"run": ["sh", "-c", "echo {{ case.say }}; exit {{ case.exit }}"]}}
    )
    names = [*REFERENCE, "recall@100tokens"]
    table = {"rows": ["backend"], "values": [{"metric": name} for name in names]}
    project.write(
        {"x": tool},
        {"cases": cases, "warmup": 0, "runs": 1},
        tasks={"find": {"overlap": True}},
        reports=[{"table": table}],
    )
    project.run()
    results = runner.open_results(project.out)
    results.write_report()
    (shown,) = results.tables.values()
    # Each span is five lines, so 100 tokens buy two.
    measures = [*REFERENCE.values(), R @ 2]
    theirs = calc_aggregate(measures, qrels, run)
    assert list(shown["value"]) == pytest.approx([theirs[each] for each in measures])
    assert CliRunner().invoke(verify, [str(project.out)]).exit_code == 0


def test_a_chunk_over_two_functions_gains_the_more_relevant_whatever_follows_it():
    ranking = read("a.py:1-9 a.py:6-7", ("a.py:1-2", 1), ("a.py:6-7", 3)).ranking
    assert (ranking.gains, ranking.ndcg(1), ranking.ndcg(2)) == ((3, 1), 1, 1)


def test_a_repeated_judgement_counts_once_with_its_highest_relevance():
    assert read("a.py:1", ("a.py:1", 1), ("a.py:1", 3)).ranking.expected == (3,)
    assert read("a.py", ("a.py:1", 1), ("a.py:5", 2), "b.py:1", lines=False).ranking.expected == (2, 1)


def test_files_rank_by_first_mention_and_every_line_before_them_is_read():
    ranking = read(
        "a.py:1-10 a.py:21-30 gone.py:1 c.py:1 b.py:1-5", files=("b.py",), optional=("c.py",)
    ).ranking
    assert (ranking.ranks, ranking.lines) == ((3,), (27,))


def test_nothing_is_ranked_where_nothing_is_expected():
    assert read("a.py:1", files=()).ranking is None
    assert read("a.py:1", contains=("a",)).ranking is None


@pytest.mark.parametrize(
    ("text", "recall"),
    [
        ("a.py:95-144", 1),
        ("a.py:95-145", 0),
        ("b.py:1-45 a.py:100-110", 0),
        ("a.py:100-110 b.py:1-900", 1),
        ("a.py:1-900", 0),  # Cheap to name, and dear to read.
        ("a.py:100\n" + "code\n" * 900, 0),  # The whole file under one line's name.
        ("a.py\n" + "code\n" * 9, 0),
        ("a.py:100-110 b.py:1-11\n" + "code\n" * 700, 1),  # Half of the reply is within the budget.
    ],
    ids=range(8),
)
def test_a_budget_pays_for_what_is_printed_or_named_whichever_is_more(text, recall):
    assert within(500, text, "a.py:100-110") == recall


@pytest.mark.parametrize(
    ("text", "lines", "is_right"),
    [
        ("a.py:150-450", True, True),
        ("a.py:150-451", True, False),
        ("a.py:390-500", True, True),
        ("a.py:1-900", True, False),
        ("a.py", False, False),
        ("b.py:1 b.py:2 b.py:3 b.py:4 a.py:300", True, True),
        ("b.py:1 b.py:2 b.py:3 b.py:4 b.py:5 a.py:300", True, False),
    ],
)
def test_the_shipped_task_takes_no_whole_file_and_no_late_hit(text, lines, is_right):
    task = load_spec("builtin:tasks.yaml").tasks["find-by-description"]
    assert read(text, "a.py:200-400", task=task, lines=lines).score.accepted_by(task) == is_right
