"""corpus.py SOURCE WRONG FIXED [OPTIONS]: runs each bug of a source under goffload check, in the two programs built from it.

A bug's text ends with its TEST. Its "finds:" comments are patterns that the report has to hold, the first of them its only rule.
The report has to name each line that is marked "here". The corrected twin has to be clean.
"""

import re
import subprocess
import sys
from pathlib import Path

source, wrong, fixed, *options = sys.argv[1:]


def run(program: str, name: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["goffload", "check", *options, program, name], capture_output=True, text=True, timeout=300)


def faults(name: str, patterns: list[str], lines: list[int]) -> list[str]:
    found: list[str] = []
    for program in [fixed] if patterns else [fixed, wrong]:
        if (clean := run(program, name)).returncode != 0 or "ERROR SUMMARY: 0 errors" not in clean.stderr:
            found.append(f"{program} is not clean:\n{clean.stderr}")
    if patterns:
        bad = run(wrong, name)
        wanted = patterns[1:] + [rf"{re.escape(Path(source).name)}:{line}\b" for line in lines]
        missing = [pattern for pattern in wanted if not re.search(pattern, bad.stderr)]
        if bad.returncode != 1 or missing or set(re.findall(r"(?m) \[([a-z-]+)\]$", bad.stderr)) != {patterns[0]}:
            found.append(f"wanted {patterns[0]}, and {missing} too:\n{bad.stderr}")
    return found


failures: int = 0
count: int = 0
name: str = ""
patterns: list[str] = []
lines: list[int] = []
for number, line in enumerate(Path(source).read_text().splitlines(), 1):
    patterns += re.findall(r"// finds: (.*)", line)
    lines += [number] * line.endswith("// here")
    if start := re.match(r"TEST\((\w+)\)", line):
        name = start[1]
    if name and (line == "}" or start and line.endswith("}")):
        for fault in faults(name, patterns, lines):
            failures += 1
            print(f"{name}: {fault}")
        name, patterns, lines, count = "", [], [], count + 1
sys.exit(failures > 0 or count == 0)
