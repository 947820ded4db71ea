"""Reads the benchmark's table, and writes the README's chart of the project's build times.

usage: chart.py < docs/performance.md > docs/build-times.svg
"""

import re
import sys

WORKS: dict[str, str] = {
    "The whole project, empty cache": "20 sources, empty cache",
    "One source with -lineinfo, after editing a kernel": "One source, after editing a kernel",
    "One source with -lineinfo, after editing host code": "One source, after editing host code",
    "One source in a second checkout": "One source, in a second checkout",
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
