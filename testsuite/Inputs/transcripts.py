"""Runs the console blocks of each page in one shell, in a new copy of a folder, and compares what they print.

usage: transcripts.py FOLDER PAGE...      a line of three dots in a block stands for any lines

A block may show the standard output before the standard error or after it, since their order is a matter of timing.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

MARK: str = "--- next command"


def by_command(printed: str, folder: Path) -> list[str]:
    return re.sub(r"goffload: building the runtime.*\n", "", printed).replace(f"{folder}/", "").split(MARK + "\n")[:-1]


for page in map(Path, sys.argv[2:]):
    blocks: str = "".join(re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S))
    steps: list[tuple[str, str]] = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.M)
    folder: Path = Path(shutil.copytree(sys.argv[1], page.stem)).resolve()
    script: str = "unset MAKEFLAGS MAKELEVEL\n" + "".join(f"{command}\necho {MARK}; echo {MARK} >&2\n" for command, _ in steps)
    done = subprocess.run(["bash", "-c", script], cwd=folder, capture_output=True, text=True)
    if not steps:
        sys.exit(f"{page} has no commands")
    for (command, shown), out, err in zip(steps, by_command(done.stdout, folder), by_command(done.stderr, folder), strict=True):
        pattern: str = r"(?:.*\n)*".join(map(re.escape, shown.split("...\n")))
        if not re.fullmatch(pattern, out + err) and not re.fullmatch(pattern, err + out):
            sys.exit(f"{page} shows\n$ {command}\n{shown}but that prints\n{out}{err}")
