"""Compares what a command did with what its case expects. Each function yields the differences."""
import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from notation import Case, Step, split_cells


@dataclass(frozen=True)
class Result:
    status: int
    output: str
    messages: str

    def hashes(self) -> list[str]:
        return re.findall(r"^hash: \w+$", self.messages, re.M)


def cell_matches(want: str, got: str, within: float) -> bool:
    if want in ("_", got):
        return True
    try:
        if re.fullmatch(r"-?\d+", want):
            return Decimal(want) == Decimal(got)
        return math.isclose(float(want), float(got), rel_tol=within)
    except (ValueError, InvalidOperation):
        return False


def cells_match(wants: list[str], gots: list[str], within: float) -> bool:
    return len(wants) == len(gots) and all(cell_matches(want, got, within) for want, got in zip(wants, gots))


def judge_marks(case: Case, table: list[list[str]], within: float) -> Iterator[str]:
    if len(table) < 2:
        yield "printed no row"
        return
    columns: dict[str, list[str]] = {}
    for header, cell in zip(table[0][1:], table[-1][1:]):
        columns.setdefault(header.partition(".")[0], []).append(cell)
    for mark in case.cells:
        got = columns.pop(mark.name, [])
        if not cells_match(mark.values, got, within):
            yield f"line {mark.line}: {mark.name} is {got}, not {mark.values}"
    for name in columns:
        yield f"{name} has no mark"


def json_values(lines: list[str]) -> list[str]:
    """The lines without their spacing and order of keys, or as they are if one is not JSON."""
    try:
        return [json.dumps(json.loads(line, parse_int=float), sort_keys=True) for line in lines]
    except json.JSONDecodeError:
        return lines


def judge_output(case: Case, step: Step, output: str) -> Iterator[str]:
    table = [split_cells(line) for line in output.splitlines()]
    within = float(step.wants.get("within", ["1e-12"])[0])
    if whole := [split_cells(line) for line in step.want("out")]:
        if len(whole) != len(table) or not all(cells_match(want, got, within) for want, got in zip(whole, table)):
            yield f"printed {output.splitlines()[:12]}, not {step.want('out')}"
    for row in step.want("row"):
        wanted = split_cells(row)
        if not any(cells_match(wanted, got, within) for got in table):
            yield f"printed no row {row}, but {[','.join(got) for got in table if got[:1] == wanted[:1]]}"
    for text in step.want("has"):
        if text not in output:
            yield f"the output lacks {text!r}"
    for text in step.want("lacks"):
        if text in output:
            yield f"the output holds {text!r}"
    if step.want("json") and json_values(step.want("json")) != json_values(output.splitlines()):
        yield f"printed {output.splitlines()[:12]}, not {step.want('json')}"
    if step.want("marked"):
        yield from judge_marks(case, table, within)


def reported_lines(case: Case, messages: str) -> set[int]:
    return {int(line) for line in re.findall(rf"{re.escape(case.path.name)}:(\d+):\d+: error: ", messages)}


def judge_step(case: Case, step: Step, result: Result) -> Iterator[str]:
    status = int(step.wants.get("exit", ["0"])[0])
    if result.status != status:
        yield f"exited with {result.status}, not {status}"
        return
    yield from judge_output(case, step, result.output)
    if step.want("silent") and (result.output or result.messages):
        yield "is not silent"
    for text in step.want("err"):
        if text not in result.messages:
            yield f"the messages lack {text!r}"
    for text in step.want("not-err"):
        if text in result.messages:
            yield f"the messages hold {text!r}"
    for tag in step.want("reports"):
        if (lines := reported_lines(case, result.messages)) != case.tags[tag]:
            yield f"reports lines {sorted(lines)}, not {sorted(case.tags[tag])}"


def judge_errors(case: Case, as_json: Result, as_text: Result) -> Iterator[str]:
    if (as_json.status, as_text.status) != (1, 1):
        yield f"exited with {as_json.status} and {as_text.status}, not 1"
        return
    unmarked = json.loads(as_json.output)
    if reported_lines(case, as_text.messages) != {error["line"] for error in unmarked}:
        yield "the text and the JSON name different lines"
    for mark in case.errors:
        error = next((each for each in unmarked if (each["line"], each["code"]) == (mark.line, mark.code)), None)
        if error is None:
            yield f"line {mark.line}: no {mark.code} error"
            continue
        unmarked.remove(error)
        wording = " ".join([error["message"], error["hint"], *(place["label"] for place in [error, *error["related"]])])
        for text in mark.mentions:
            if text not in wording:
                yield f"line {mark.line}: the error does not mention {text!r}"
    for error in unmarked:
        yield f"line {error['line']}: unexpected {error['code']} error: {error['message']}"
