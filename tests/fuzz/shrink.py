"""Makes a failing model smaller, for as long as it fails in the same way."""

from __future__ import annotations

import re
import time
from dataclasses import replace
from typing import Callable, Iterator

from tree import Expr, Model, Value, literal

NOT_VALUES = {"every", "range", "array", "top", "each", "scored", "column", "for", "where", "nest", "literal", "whole"}


def simpler(expr: Expr) -> Iterator[Expr]:
    if expr.op == "where":
        yield expr.args[0]
    elif expr.op not in NOT_VALUES:
        if not expr.type.is_row:
            yield from (literal(expr.type.sure, number) for number in (1, 0))
        yield from (part for part in parts(expr) if part.type == expr.type and part.op not in NOT_VALUES)
    for place, arg in enumerate(expr.args):
        # The condition of a `solve` must stay monotonic.
        for smaller in simpler(arg) if expr.op != "solve" else ():
            yield replace(expr, args=(*expr.args[:place], smaller, *expr.args[place + 1 :]))


def parts(expr: Expr) -> Iterator[Expr]:
    for arg in expr.args:
        yield arg
        yield from parts(arg)


def without(model: Model, doomed: set[str]) -> Model:
    """Also drops the values that read these, and the edges that do."""

    def reads(expr: Expr) -> bool:
        return not doomed.isdisjoint(re.findall(r"\w+", str(expr)))

    for value in model.values:
        if value.owner in doomed or value.type.leaf in doomed or reads(value.expr):
            doomed.add(value.name)
    values = (unwired(v) if v.next and reads(v.next) else v for v in model.values if v.name not in doomed)
    return replace(model, rows={e: n for e, n in model.rows.items() if e not in doomed}, values=tuple(values))


def unwired(value: Value) -> Value:
    return replace(value, next=None, after=1, kind="state" if value.kind == "delay" else value.kind)


def variants(model: Model, name: str) -> Iterator[Model]:
    """Smaller models that differ in this entity or value."""
    if name in model.rows:
        yield without(model, {name})
        yield from (replace(model, rows=model.rows | {name: n}) for n in (1, 2, 3, 9) if n < model.rows[name])
    for place, value in enumerate(model.values):
        if value.name != name or value.kind == "key":
            continue
        yield without(model, {name})
        options = [unwired(value), *(replace(value, next=e) for e in simpler(value.next))] if value.next else []
        options += [replace(value, expr=expr) for expr in simpler(value.expr)] if value.kind != "many" else []
        for option in options:
            if len(str(option)) < len(str(value)):
                yield replace(model, values=(*model.values[:place], option, *model.values[place + 1 :]))


def shrink(model: Model, fails: Callable[[Model], bool], seconds: float) -> Model:
    deadline = time.monotonic() + seconds

    def first_failing(candidates: Iterator[Model]) -> Model | None:
        return next((m for m in candidates if time.monotonic() < deadline and fails(m)), None)

    before = None
    while model != before:
        before = model
        names = [*model.rows, *(value.name for value in reversed(model.values) if value.kind != "key")]
        for name in names:
            if (smaller := without(model, {name})) != model:
                model = first_failing(iter([smaller])) or model
        for name in names:
            while found := first_failing(variants(model, name)):
                model = found
    return model
