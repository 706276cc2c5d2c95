"""Makes cases of the snippets in a Markdown page. Their line numbers are the page's."""
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.M | re.S)


def commands_for(model: str) -> str:
    if "# error: " in model:
        return ""
    commands = "#: oikos check {file}\n"
    if "# is: " in model:
        commands += "#: oikos run {file} --ticks 1\n#: marked\n"
    if re.search(r'^test "', model, re.M):
        commands += "#: oikos test {file}\n"
    return commands


def directive_for(line: str) -> str:
    """The line of a case that stands for a line of a console session."""
    if not line.startswith("$ "):
        return f"#: out {line}"
    command, is_oikos = re.subn(r"^\$ (oikos|build/oikos|\./dev) ", "#: oikos ", line)
    return command if is_oikos else f"#: exec {line[2:]}"


def write_cases(page: Path, folder: Path) -> list[Path]:
    folder.mkdir()
    (folder / "examples").symlink_to(ROOT / "examples")
    text = page.read_text(encoding="utf-8")
    cases = []
    for block in BLOCK.finditer(text):
        language, name, body = block.groups()
        lines_before = text.count("\n", 0, block.start(3))
        path = folder / (name or f"line{lines_before}.oik")
        if language == "oik":
            case = body + commands_for(body)
        elif language == "console":
            case = "\n".join(map(directive_for, body.splitlines()))
        else:
            if name:
                path.write_text(body, encoding="utf-8")
            continue
        path.write_text("\n" * lines_before + case, encoding="utf-8")
        cases.append(path)
    return cases
