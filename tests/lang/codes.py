#!/usr/bin/env python3
"""Fails when no case expects one of the compiler's errors."""
import re
import sys
from pathlib import Path

from notation import read_case

HERE = Path(__file__).resolve().parent


def main() -> int:
    definitions = (HERE.parents[1] / "lang/diag/codes.def").read_text(encoding="utf-8")
    codes = set(re.findall(r'^OIKOS_CODE\(\w+, "(.+)"\)', definitions, re.M))
    marked = {error.code for path in HERE.glob("*/*.oik") for error in read_case(path).errors}
    for code in sorted(codes - marked):
        print(f"no case triggers {code}")
    for code in sorted(marked - codes):
        print(f"a case expects {code}, which is no code")
    return 0 if codes == marked else 1


if __name__ == "__main__":
    sys.exit(main())
