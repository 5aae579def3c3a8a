"""Turns checked nodes into the spec's frozen types.

Faulty nodes were cut out, so any key may be missing here; what is built from them is only checked, never run.
"""

import json
import os
import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, cast, get_args, get_origin

from runner import shipped
from runner.documents.nodes import Map, Seq, Text, as_json, as_text, scalars
from runner.spec.agent import Agent, Judge, Lane, Member, Prices
from runner.spec.backend import (
    Action,
    Artifact,
    Backend,
    Install,
    LocationRules,
    Model,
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

# A key of one of these types needs only its field and its schema.
_BY_TYPE: dict[object, Converter] = {
    str: str,
    int: int,
    float: float,
    bool: as_json,
    Template: _template,
    JsonTemplate: _json_template,
    tuple[str, ...]: _texts,
    tuple[int, ...]: _each(int),
    tuple[Template, ...]: _templates,
    Mapping[str, str]: as_text,
    Mapping[str, Template]: _settings,
}
_PROSE = ("about", "caveat", "na", "system", "usage")


def _fields(of: type, node: Map, **converters: Converter) -> dict[str, Any]:
    """The keys that are fields of the dataclass, each converted by its type or as given."""
    every = {**_plain_fields(of), **converters}
    return {str(key): every[key](value) for key, value in node.items() if key in every}


@cache
def _plain_fields(of: type) -> dict[str, Converter]:
    def converter(name: str, kind: object) -> Converter | None:
        if get_origin(kind) is UnionType:  # With None.
            kind = get_args(kind)[0]
        return _prose if name in _PROSE else str if get_origin(kind) is Literal else _BY_TYPE.get(kind)

    return {field.name: found for field in fields(of) if (found := converter(field.name, field.type))}


def repo(name: Text, node: Map) -> Repo:
    return Repo(str(name), _source(node.get("source", {})), place=name.place, **_fields(Repo, node))


def _source(node: Map) -> Source:
    kind = next((key for key in ("git", "pypi", "npm", "url", "path") if key in node), None)
    if kind is None:
        return Source("path", "")
    is_local = kind == "path" or (kind == "git" and not re.match(r"[^/]+:", node[kind]))
    location = _path(node[kind]) if is_local else str(node[kind])
    return Source(cast(SourceKind, kind), location, **_read(node, commit=str.lower, sha256=str.lower))


def task(name: Text, node: Map) -> Task:
    return Task(str(name), place=name.place, **_fields(Task, node, accept=_texts, scan=_scan))


def _scan(node: Map) -> Scan:
    return Scan(**{"input": "", **_fields(Scan, node)})


def backend(name: Text, node: Map, family: str) -> Backend:
    return Backend(
        name=str(name),
        family=family,
        version=_version(node.get("version", {})),
        tasks={str(key): _action(key.place, value) for key, value in node.get("tasks", {}).items()},
        parts=tuple(_part(key, value) for key, value in node.get("parts", {}).items()),
        place=name.place,
        **_fields(Backend, node, install=_install, artifacts=_each(_artifact), server=_server, lane=_lane),
    )


def _install(node: Map) -> Install | None:
    install = Install(**_fields(Install, node, model=_model))
    return install if install.pypi or install.npm or install.conda or install.model else None


def _model(node: Map) -> Model | None:
    if "name" not in node:
        return None
    name = _template(node["name"])
    return Model(here=name.here, place=name.place, **_fields(Model, node))


def _version(node: Map) -> VersionProbe:
    return VersionProbe(**{"run": (), **_fields(VersionProbe, node)})


def _part(name: Text, node: Map) -> Part:
    return Part(str(name), **_fields(Part, node, install=_install, version=_version))


def _artifact(node: Text | Map) -> Artifact:
    if isinstance(node, Text):
        return Artifact(_template(node))
    return Artifact(**{"path": Template(""), **_fields(Artifact, node)})


def _server(node: Map) -> Server:
    return Server(**_fields(Server, node, ready=_ready))


def _ready(node: Map) -> Ready:
    return Ready(**{"call": "", **_fields(Ready, node)})


def _action(place: Place, node: Map) -> Action:
    earlier = _each(lambda call: _action(call.place, call))
    return Action(place=place, **_fields(Action, node, first=earlier, pick=_pick, reply=_reply_rules))


def _pick(node: Map) -> Pick:
    return Pick(**_fields(Pick, node))


def _reply_rules(node: Map) -> ReplyRules:
    return ReplyRules(**_fields(ReplyRules, node, locations=_location_rules))


def _location_rules(node: Map) -> LocationRules:
    def patterns(one_or_more: Text | Seq) -> tuple[str, ...]:
        return tuple(map(str, one_or_more if isinstance(one_or_more, Seq) else [one_or_more]))

    return LocationRules(**_fields(LocationRules, node, pattern=patterns))


def _lane(node: Map) -> Lane:
    return Lane(_texts(node.get("tools", ())), _each(_member)(node.get("backends", ())))


def _member(node: Text | Map) -> Member:
    if isinstance(node, Text):
        return Member(str(node))
    return Member(**{"backend": "", **_fields(Member, node)})


def _agent(node: Map) -> Agent:
    return Agent(**{"model": "", **_fields(Agent, node, prices=_prices, judge=_judge)})


def _prices(node: Map) -> Prices:
    return Prices(*(float(node.get(kind, 0)) for kind in ("input", "cache_write", "cache_read", "output")))


def _judge(node: Map) -> Judge:
    return Judge(**{"model": "", **_fields(Judge, node)})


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
        **_fields(
            Scenario, node, setup=steps, before_each=steps, verify=steps, slow=_slow_rules, agent=_agent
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
    path: Converter = (lambda name: Path(name).as_posix()) if "in_repo" in node else _path
    keys = _read(node, file=path, in_repo=str, at=str, fields=as_text, repo=str, where=as_text)
    keys |= _read(node, qrels=path, columns=_texts, relevance=_by_name(int), paths=as_text)
    return CaseFile(place=node["file"].place, **keys)


def _generator(node: Map) -> Generator:
    keys = _read(
        node,
        count=int,
        pick=str,
        indexers=_texts,
        answers=as_text,
        names=_by_name(_texts),
        steps=_texts,
        repo=str,
    )
    return Generator(as_text(node["generate"]), place=node.place, **keys)


def rule(node: Map) -> NotApplicableRule:
    texts = {"when": Template(""), "reason": Template(""), **_read(node, when=_template, reason=_template)}
    return NotApplicableRule(place=node.place, **texts)


def matrix_entry(node: Map) -> MatrixEntry:
    return MatrixEntry(*(_texts(node.get(key, ())) for key in ("scenarios", "repos", "backends")))
