"""Turns checked nodes into the spec's frozen types.

Faulty nodes were cut out, so any key may be missing here; what is built from them is only checked, never run.
"""

import json
import os
import posixpath
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from runner import shipped
from runner.documents.nodes import Map, Seq, Text, as_json, as_text, scalars
from runner.spec.agent import Agent, Judge, Lane, Member, Prices
from runner.spec.backend import (
    Action,
    Artifact,
    Backend,
    Install,
    LocationRules,
    Part,
    Pick,
    Ready,
    ReplyRules,
    Server,
    VersionProbe,
)
from runner.spec.benchmark import MatrixEntry, NotApplicableRule
from runner.spec.case import Case, CaseFile, Expect, Generator, Location
from runner.spec.repo import Repo, Source, SourceKind
from runner.spec.scenario import Scan, Scenario, SlowRule, Step, Task
from runner.spec.text import JsonTemplate, Place, Template

Converter = Callable[[Any], Any]


def _read(node: Map, **converters: Converter) -> dict[str, Any]:
    """The keys that are present, converted; the dataclass supplies the defaults."""
    return {key: convert(node[key]) for key, convert in converters.items() if key in node}


def _each(convert: Converter) -> Converter:
    return lambda items: tuple(convert(item) for item in items)


def _by_name(convert: Converter) -> Converter:
    return lambda entries: {str(key): convert(value) for key, value in entries.items()}


def _prose(node: Text) -> str:
    return str(node).strip()


def _template(node: Text) -> Template:
    return Template(str(node), str(shipped.here(node.origin.path)), node.place)


def _json_template(node: Map) -> JsonTemplate:
    folders = {str(text): str(shipped.here(text.origin.path)) for text in scalars(node) if "here" in text}
    return JsonTemplate(json.dumps(as_json(node), ensure_ascii=False), tuple(folders.items()))


def _path(node: Text) -> str:
    return os.path.normpath(shipped.locate(node, node.origin.path.parent))


_texts = _each(str)
_templates = _each(_template)
_settings = _by_name(_template)


def repo(name: Text, node: Map) -> Repo:
    source = _source(node.get("source", {}))
    fields = _read(node, language=str, family=str, only=_texts, exclude=_texts, about=_prose)
    return Repo(str(name), source, place=name.place, **fields)


def _source(node: Map) -> Source:
    kind = next((key for key in ("git", "pypi", "npm", "url", "path") if key in node), None)
    if kind is None:
        return Source("path", "")
    is_local = kind == "path" or (kind == "git" and not re.match(r"[^/]+:", node[kind]))
    location = _path(node[kind]) if is_local else str(node[kind])
    return Source(cast(SourceKind, kind), location, **_read(node, commit=str.lower, sha256=str.lower))


def task(name: Text, node: Map) -> Task:
    fields = _read(
        node,
        accept=_texts,
        min_precision=float,
        min_recall=float,
        max_rank=int,
        score=str,
        scan=_scan,
        prompt=_template,
        about=_prose,
    )
    return Task(str(name), place=name.place, **fields, **_read(node, overlap=as_json))


def _scan(node: Map) -> Scan:
    return Scan(str(node.get("input", "")), **_read(node, decoys=as_json))


def backend(name: Text, node: Map, family: str) -> Backend:
    return Backend(
        name=str(name),
        family=family,
        version=_version(node.get("version", {})),
        tasks={str(key): _action(key.place, value) for key, value in node.get("tasks", {}).items()},
        languages=_texts(node.get("languages", ())),
        parts=tuple(_part(key, value) for key, value in node.get("parts", {}).items()),
        place=name.place,
        **_read(node, install=_install, programs=_settings, vars=as_text, env=_settings, files=_settings),
        **_read(node, engine=str),
        **_read(node, depends_on=_each(_template)),
        **_read(node, artifacts=_each(_artifact), server=_server, lane=_lane, about=_prose, caveat=_prose),
        **_read(node, blind=as_json),
    )


def _install(node: Map) -> Install | None:
    install = Install(**_read(node, pypi=_texts, npm=_texts, conda=_texts, scripts=as_json, optional=as_json))
    return install if install.pypi or install.npm or install.conda else None


def _version(node: Map) -> VersionProbe:
    return VersionProbe(_templates(node.get("run", ())), **_read(node, match=str))


def _part(name: Text, node: Map) -> Part:
    fields = _read(node, when=_template, install=_install, version=_version, env=_settings, files=_settings)
    return Part(str(name), **fields, **_read(node, engine=str, about=_prose))


def _artifact(node: Text | Map) -> Artifact:
    if isinstance(node, Text):
        return Artifact(_template(node))
    return Artifact(**{"path": Template(""), **_read(node, path=_template, compare=as_json)})


def _server(node: Map) -> Server:
    return Server(
        **_read(node, run=_templates, url=_template, protocol=str, ready=_ready, speaks=str),
        **_read(node, initialize=_json_template, settings=_json_template, projects=_texts),
    )


def _ready(node: Map) -> Ready:
    fields = _read(node, args=_json_template, at=_json_template, match=_template, notification=str)
    return Ready(str(node.get("call", "")), **fields)


def _action(place: Place, node: Map) -> Action:
    return Action(
        place=place,
        **_read(node, first=_each(lambda call: _action(call.place, call)), pick=_pick, at=_json_template),
        **_read(node, run=_templates, ok_exit=_each(int), call=str, args=_json_template, na=_prose),
        **_read(node, error_if=str, empty_if=str, capped_if=str, reply=_reply_rules),
        **_read(node, metrics=as_text, traits=as_text, caveat=_prose, run_again=_templates, languages=_texts),
    )


def _pick(node: Map) -> Pick:
    return Pick(**_read(node, pattern=_template, select=str, when=_template, limit=int))


def _reply_rules(node: Map) -> ReplyRules:
    fields = _read(
        node, block=int, drop=_templates, ignore=_templates, locations=_location_rules, lines=as_json
    )
    return ReplyRules(**fields)


def _location_rules(node: Map) -> LocationRules:
    def patterns(one_or_more: Text | Seq) -> tuple[str, ...]:
        return tuple(map(str, one_or_more if isinstance(one_or_more, Seq) else [one_or_more]))

    return LocationRules(**_read(node, pattern=patterns, select=str, first_line=int))


def _lane(node: Map) -> Lane:
    return Lane(_texts(node.get("tools", ())), _each(_member)(node.get("backends", ())))


def _member(node: Text | Map) -> Member:
    if isinstance(node, Text):
        return Member(str(node))
    fields = _read(node, allow=_texts, command=_templates, usage=_prose, refuse=_texts)
    return Member(str(node.get("backend", "")), **fields)


def _agent(node: Map) -> Agent:
    return Agent(
        str(node.get("model", "")),
        **_read(node, driver=str, api=str, base_url=str, prices=_prices, system=_prose),
        **_read(node, max_turns=int, budget_usd=float, judge=_judge),
    )


def _prices(node: Map) -> Prices:
    return Prices(*(float(node.get(kind, 0)) for kind in ("input", "cache_write", "cache_read", "output")))


def _judge(node: Map) -> Judge:
    return Judge(str(node.get("model", "")), **_read(node, rubric=as_text, min_score=float))


def scenario(name: Text, node: Map) -> Scenario:
    steps = _each(_step)
    items = case_items(node)
    sources = [item for item in items if not is_case(node, item)]
    return Scenario(
        name=str(name),
        measure=steps(node.get("measure", ())),
        cases=tuple(_case(item) for item in items if is_case(node, item)),
        case_paths=tuple(
            {str(key.origin.path): None for item in items if is_case(node, item) for key in item}
        ),
        case_files=tuple(_case_file(item) for item in sources if not _is_generator(item)),
        generators=tuple(_generator(item) for item in sources if _is_generator(item)),
        place=name.place,
        **_read(node, setup=steps, before_each=steps, verify=steps, about=_prose),
        **_read(
            node,
            warmup=int,
            runs=int,
            sessions=int,
            timeout=float,
            patience=float,
            slow=_slow_rules,
            agent=_agent,
        ),
    )


def case_items(scenario: Map) -> list[Any]:
    cases = scenario.get("cases")
    return list(cases) if isinstance(cases, Seq) else [cases] if cases else []


def is_case(scenario: Map, item: Text | Map) -> bool:
    if not isinstance(scenario["cases"], Seq):
        return False
    return "id" in item or "expect" in item or not ("file" in item or "generate" in item)


def _is_generator(item: Text | Map) -> bool:
    return isinstance(item, Map) and "generate" in item


def _slow_rules(node: Map | Seq) -> tuple[SlowRule, ...]:
    rules = node if isinstance(node, Seq) else [node]
    return tuple(SlowRule(float(rule.get("over", 0)), int(rule.get("runs", 1))) for rule in rules)


def _step(node: Text | Map) -> Step:
    if isinstance(node, Text):
        return Step(str(node))
    return Step(str(node.get("task", "")), _settings(node.get("with", {})))


def _case(node: Map) -> Case:
    expect = node.get("expect", {})
    return Case(
        id=str(node.get("id", "")),
        inputs={
            str(key): as_text(value) for key, value in node.items() if key not in ("id", "repo", "expect")
        },
        expect=_expect(expect) if {"files", "locations", "contains"} & expect.keys() else None,
        task_expects=_by_name(_expect)(expect.get("tasks", {})),
        place=node.place,
        **_read(node, repo=str),
    )


def _expect(node: Map) -> Expect:
    paths = _each(lambda path: posixpath.normpath(str(path)))
    return Expect(**_read(node, files=paths, locations=_each(_location), contains=_texts, optional=paths))


def _location(node: Text | Map) -> Location:
    if isinstance(node, Text):
        return Location.parse(str(node))
    return Location.parse(str(node.get("at", ".")), **_read(node, relevance=int))


def _case_file(node: Text | Map) -> CaseFile:
    if isinstance(node, Text):
        return CaseFile(_path(node), place=node.place)
    if "file" not in node:
        return CaseFile("", place=node.place)
    file = Path(node["file"]).as_posix() if "in_repo" in node else _path(node["file"])
    fields = _read(node, in_repo=str, at=str, fields=as_text, repo=str, where=as_text)
    return CaseFile(file, place=node["file"].place, **fields)


def _generator(node: Map) -> Generator:
    fields = _read(
        node, count=int, pick=str, indexers=_texts, answers=as_text, names=_by_name(_texts), repo=str
    )
    return Generator(as_text(node["generate"]), place=node.place, **fields)


def rule(node: Map) -> NotApplicableRule:
    texts = {"when": Template(""), "reason": Template(""), **_read(node, when=_template, reason=_template)}
    return NotApplicableRule(place=node.place, **texts)


def matrix_entry(node: Map) -> MatrixEntry:
    return MatrixEntry(*(_texts(node.get(key, ())) for key in ("scenarios", "repos", "backends")))
