"""Compares the names on standard input with a page's lists. UPDATE=1 in the environment rewrites those."""

import os
import re
import sys
import textwrap
from pathlib import Path

GROUPS = {  # the first match wins
    "CUDA: with a default stream for each thread": r"(__)?cuda.*_pt(sz|ds)$",
    "CUDA: errors": r"cuda.*Error",
    "CUDA: kernels": r"cuda(Launch(?!Host)|Func|Occupancy)",
    "CUDA: streams and events": r"cuda(Stream|Event|LaunchHost)",
    "CUDA: copies": r"cudaMem(cpy|set)",
    "CUDA: memory": r"cuda(Malloc|Free|Host|Mem|Pointer|GetSymbol)",
    "CUDA: devices": r"cuda",
    "CUDA: called by compiled code": r"__cuda",
    "OpenMP: routines": r"(llvm_)?omp_",
    "OpenMP: called by compiled code": r"__tgt_",
    "Signals: before the C library's": r"sigaction|(__sysv_)?signal",
    "MLIR": r"mgpu",
    "Polly": r"polly_",
}

page = Path(sys.argv[1])
lists = {}
for name in sorted(sys.stdin.read().split()):
    group = next((title for title, pattern in GROUPS.items() if re.match(pattern, name)), None)
    assert group, f"{name} is exported, and belongs to no API"
    lists.setdefault(group, []).append(f"`{name}`")

text = page.read_text().partition("\n## ")[0]
for title in sorted(lists):
    text += f"\n## {title}\n\n{textwrap.fill(', '.join(lists[title]), 110)}\n"
if os.environ.get("UPDATE"):
    page.write_text(text)
assert page.read_text() == text, set(page.read_text().split("`")) ^ set(text.split("`"))
