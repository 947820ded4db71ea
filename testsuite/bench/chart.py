"""Reads the table of ggml's build times, and writes the README's chart.

usage: chart.py < docs/performance.md > docs/build-times.svg
"""

import re
import sys

WORKS: dict[str, str] = {
    "66 sources, empty cache": "66 of ggml's sources, empty cache",
    "`norm.cu` with -lineinfo, after editing a kernel": "norm.cu, after editing a kernel",
    "`norm.cu` with -lineinfo, after editing host code": "norm.cu, after editing host code",
    "`norm.cu` in a second checkout": "norm.cu, in a second checkout",
}
COLOURS: dict[str, str] = {"goffload": "#00758f", "nvcc": "#8b949e", "clang": "#b8bfc7"}
LEFT, WIDTH, BAR = 80, 480, 18


def seconds(text: str) -> float:
    number, unit = text.split()
    return float(number) * {"s": 1, "ms": 1e-3}[unit]


times: dict[str, dict[str, str]] = {work: {} for work in WORKS}
for work, ours, peer, theirs in re.findall(r"^\| (.*?) \| (.*?) \| (nvcc|clang).*? \| (.*?) \|", sys.stdin.read(), re.M):
    if work in times:
        times[work] |= {"goffload": ours, peer: theirs}

shapes: list[str] = []
y: int = 8
for work, title in WORKS.items():
    shapes.append(f'<text x="{LEFT}" y="{y + 14}" font-weight="bold">{title}</text>')
    longest: float = max(map(seconds, times[work].values()))
    for compiler, colour in COLOURS.items():
        y += BAR + 2
        length: int = round(WIDTH * seconds(times[work][compiler]) / longest)
        shapes.append(f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{compiler}</text>')
        shapes.append(f'<rect x="{LEFT}" y="{y}" width="{length}" height="{BAR}" fill="{colour}"/>')
        shapes.append(f'<text x="{LEFT + length + 6}" y="{y + 14}">{times[work][compiler]}</text>')
    y += BAR + 12
print(f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{y}" font-family="sans-serif" font-size="13">')
print('<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>", sep="\n")
