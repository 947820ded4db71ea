"""Compares the names on standard input with CUDA's table and a page's lists. UPDATE=1 in the environment rewrites those."""

import os
import re
import sys
import textwrap
from pathlib import Path

GROUPS = {  # the first match wins
    "CUDA: called by compiled code": r"__cuda",
    "OpenMP: routines": r"(llvm_)?omp_",
    "OpenMP: called by compiled code": r"__tgt_",
    "Signals: before the C library's": r"sigaction|(__sysv_)?signal",
    "MLIR": r"mgpu",
    "Polly": r"polly_",
}

page = Path(sys.argv[1])
rows = [row.split() for row in (page.parent / "../runtime/api/cudart.txt").read_text().splitlines()[1:]]
table = {row[0] + suffix for row in rows for suffix in ["", *("_" + mark for mark in row[2:] if mark.startswith("pt"))]}
names = set(sys.stdin.read().split())
assert table <= names, table - names
lists = {}
for name in sorted(names - {name for name in table if name.startswith("cuda")}):
    group = next((title for title, pattern in GROUPS.items() if re.match(pattern, name)), None)
    assert group, f"{name} is exported, and belongs to no API"
    lists.setdefault(group, []).append(f"`{name}`")

text = page.read_text().partition("\n## ")[0]
for title in sorted(lists):
    text += f"\n## {title}\n\n{textwrap.fill(', '.join(lists[title]), 110)}\n"
if os.environ.get("UPDATE"):
    page.write_text(text)
assert page.read_text() == text, set(page.read_text().split("`")) ^ set(text.split("`"))
