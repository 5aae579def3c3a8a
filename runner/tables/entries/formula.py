"""Derived columns: arithmetic over other entries."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from runner.spec.layout import Value, parse_formula
from runner.spec.metrics import format_of
from runner.tables import formats
from runner.tables.model import Entry
from runner.tables.wording import entries

_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def derive(value: Value, operands: Mapping[str, Entry]) -> Entry:
    """It lacks a figure if an operand does, and is qualified as they are."""
    numbers = {}
    for name, operand in operands.items():
        if operand.value is None:
            return operand
        numbers[name] = float(operand.value)
    try:
        figure = _evaluate(parse_formula(value.formula), numbers)
    except ZeroDivisionError:
        return entries.lacking("division_by_zero")
    except OverflowError:
        figure = math.inf
    if not math.isfinite(figure):
        return entries.lacking("too_large")
    marks = (
        replace(mark, text=f"{name}: {mark.text}" if mark.text else "")
        for name, operand in operands.items()
        for mark in operand.marks
    )
    return replace(
        formats.figure(figure, format_of(value)).marked(*marks),
        cells=tuple(dict.fromkeys(cell for operand in operands.values() for cell in operand.cells)),
        samples=np.unique(np.concatenate([operand.samples for operand in operands.values()])),
    )


def _evaluate(node: ast.expr, numbers: Mapping[str, float]) -> float:
    match node:
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_evaluate(left, numbers), _evaluate(right, numbers))
        case ast.UnaryOp(_, operand):
            return -_evaluate(operand, numbers)
        case ast.Name(name):
            return numbers[name]
    return float(ast.literal_eval(node))
