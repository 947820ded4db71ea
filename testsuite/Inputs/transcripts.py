"""Runs the console blocks of each page in one shell, in a new copy of a folder, and compares what they print.

usage: transcripts.py FOLDER PAGE...      a line of three dots in a block stands for any lines
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

MARK: str = "--- next command"

for page in map(Path, sys.argv[2:]):
    blocks: str = "".join(re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S))
    steps: list[tuple[str, str]] = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.M)
    folder: Path = Path(shutil.copytree(sys.argv[1], page.stem)).resolve()
    script: str = "unset MAKEFLAGS MAKELEVEL\n" + "".join(f"{command}\necho {MARK}\n" for command, _ in steps)
    done = subprocess.run(["bash", "-c", script], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    printed: str = re.sub(r"goffload: building the runtime.*\n", "", done.stdout).replace(f"{folder}/", "")
    if not steps:
        sys.exit(f"{page} has no commands")
    for (command, shown), output in zip(steps, printed.split(MARK + "\n")[:-1], strict=True):
        if not re.fullmatch(r"(?:.*\n)*".join(map(re.escape, shown.split("...\n"))), output):
            sys.exit(f"{page} shows\n$ {command}\n{shown}but that prints\n{output}")
