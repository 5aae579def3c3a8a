"""The URLs of a page's views, as fragments. The page's script reads the same keys."""

from urllib.parse import quote, urlencode

from runner.report.document import Choice


def card(backend: str) -> str:
    return _fragment(tool=backend)


def head_to_head(one: str, other: str) -> str:
    return _fragment(a=one, b=other)


def samples(scenario: str, repo: str, backend: str, task: str, case: str | None = None) -> str:
    return _fragment(samples=series_key(scenario, repo, backend, task), case=case)


def figure(number: int) -> str:
    return _fragment(figure=str(number))


def choice(shown: Choice) -> str:
    return _fragment(choice=choice_key(shown), at="field")


def series_key(scenario: str, repo: str, backend: str, task: str) -> str:
    return "/".join(name.replace("%", "%25").replace("/", "%2F") for name in (scenario, repo, backend, task))


def choice_key(shown: Choice) -> str:
    repos = shown.verdicts.repos
    return f"{shown.verdicts.name}@{repos[0]}" if len(repos) == 1 else shown.verdicts.name


def _fragment(**keys: str | None) -> str:
    given = {key: value for key, value in keys.items() if value is not None}
    return f"#{urlencode(given, safe='/@', errors='replace', quote_via=quote)}"
