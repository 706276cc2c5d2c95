"""Reads the commands, expectations and marks of a case. README.md describes them."""
import csv
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

EXPECTATIONS = {
    "exit", "out", "row", "marked", "json", "within", "has", "lacks", "silent", "file", "err", "not-err", "reports",
    "same", "unlike", "also", "jit-only", "once",
}
MARK = re.compile(r"# (is|at|error): (.*?)\s*(?=# (?:is|at|error): |$)")


class Failure(Exception):
    """A case is malformed, or does not do what it says."""


@dataclass
class Step:
    line: int
    program: str
    arguments: list[str]
    wants: dict[str, list[str]] = field(default_factory=dict)

    def want(self, word: str) -> list[str]:
        return self.wants.get(word, [])


@dataclass
class Cells:
    line: int
    name: str
    values: list[str]


@dataclass
class Error:
    line: int
    code: str
    mentions: list[str]


@dataclass
class Case:
    path: Path
    steps: list[Step] = field(default_factory=list)
    cells: list[Cells] = field(default_factory=list)
    tags: dict[str, set[int]] = field(default_factory=dict)
    errors: list[Error] = field(default_factory=list)


def split_cells(line: str) -> list[str]:
    return next(csv.reader([line]), [])


def read_case(path: Path, oikos: str = "oikos", scratch: Path = Path()) -> Case:
    def fill(text: str) -> str:
        places = {"file": path, "dir": path.parent, "tmp": scratch}
        return re.sub(r"\{(file|dir|tmp)\}", lambda found: str(places[found[1]]), text)

    case = Case(path)
    for number, line in enumerate(path.read_text(encoding="utf-8", errors="replace").split("\n"), 1):
        if not line.startswith("#: "):
            add_marks(case, number, line)
            continue
        word, _, rest = line[3:].partition(" ")
        if word in ("oikos", "exec"):
            words = [fill(each) for each in shlex.split(rest)]
            program, *arguments = [oikos, *words] if word == "oikos" else words
            case.steps.append(Step(number, program, arguments))
        elif word in EXPECTATIONS and case.steps:
            case.steps[-1].wants.setdefault(word, []).append(fill(rest))
        else:
            raise Failure(f"{path}:{number}: `{word}` is no command, nor an expectation that follows one")
    return case


def add_marks(case: Case, number: int, line: str) -> None:
    for kind, text in MARK.findall(line):
        if kind == "at":
            case.tags.setdefault(text, set()).add(number)
        elif kind == "error":
            code, *mentions = shlex.split(text)
            case.errors.append(Error(number, code, mentions))
        elif out := re.match(r"out (\w+)", line):
            case.cells.append(Cells(number, out[1], ["" if cell == "none" else cell for cell in split_cells(text)]))
        else:
            raise Failure(f"{case.path}:{number}: `# is:` belongs on the first line of an `out`")
