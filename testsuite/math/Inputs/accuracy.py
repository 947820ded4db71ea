"""Compares the worst errors that accuracy.cu prints with the table of a page.

usage: accuracy.py PAGE PROGRAM...      with UPDATE=1 in the environment, rewrites the table
"""

import math
import os
import re
import subprocess
import sys
from pathlib import Path

page = Path(sys.argv[1])
measured = {}
for program in sys.argv[2:]:
    for line in subprocess.run([program], check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines():
        name, _, error = line.split()
        measured.setdefault(name, []).append(float(error))

row = re.compile(r"^\| `(\w+)` \|(.*)\|\n", re.MULTILINE)
if os.environ.get("UPDATE"):
    cells = {name: ([f"{math.ceil(10 * e) / 10:g}" for e in errors] + ["-", "-"])[:4] for name, errors in measured.items()}
    page.write_text(row.sub("", page.read_text()) + "".join(f"| `{name}` | {' | '.join(c)} |\n" for name, c in cells.items()))

published = {name: [float(c) for c in cells.split("|") if c.strip() != "-"] for name, cells in row.findall(page.read_text())}
assert published.keys() == measured.keys(), published.keys() ^ measured.keys()
for name, errors in measured.items():
    assert all(error <= bound for error, bound in zip(errors, published[name], strict=True)), (name, errors, published[name])
