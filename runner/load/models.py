"""Settles which model each backend runs with, once its `vars` are final."""

import os
import re
from dataclasses import replace

from runner.errors import CellError
from runner.spec.backend import Backend, Model
from runner.spec.benchmark import Spec
from runner.spec.placeholders import backend_values, render
from runner.spec.text import Fault, Template

_HUB_NAME = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)


def with_models_named(spec: Spec, faults: list[Fault]) -> Spec:
    return replace(spec, backends={name: _named(each, faults) for name, each in spec.backends.items()})


def _named(backend: Backend, faults: list[Fault]) -> Backend:
    for misplaced in (part.install.model for part in backend.parts if part.install and part.install.model):
        faults.append(
            Fault(misplaced.place, 'a part cannot have a model; move it to the backend\'s own "install"')
        )
    if not (backend.install and (model := backend.install.model)):
        return backend
    try:
        name = render(Template(model.name, model.here), backend_values(backend))
    except CellError as error:
        faults.append(Fault(model.place, f"{error}; a model's name can use only vars and here"))
        return backend
    if name.startswith(("/", "./", "../", "~/")):
        name = os.path.normpath(os.path.join(model.here, os.path.expanduser(name)))
    elif not _HUB_NAME.fullmatch(name):
        advice = "write OWNER/NAME for one on the Hugging Face hub, or ./FOLDER"
        faults.append(Fault(model.place, f'"{name}" is not a model\'s name; {advice}'))
    settled = Model(name, model.revision, model.files, model.default)
    return replace(backend, install=replace(backend.install, model=settled))
