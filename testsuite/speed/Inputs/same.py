"""Runs a goffload command with the cache and without, and fails unless both give the same
status, messages and files. It prints the status, and the jobs that the first had to run.

usage: same.py COMMAND...      goffload gets "-o out.o -ftime-trace" besides
"""

import json
import os
import subprocess
import sys
from pathlib import Path


def run(environment: dict[str, str]) -> tuple[dict[str, object], list[str]]:
    files = [Path("out.o"), Path("out.d")]
    for file in files:
        file.unlink(missing_ok=True)
    done = subprocess.run([*sys.argv[1:], "-o", "out.o", "-ftime-trace"], env=os.environ | environment, capture_output=True)
    outcome: dict[str, object] = {file.name: file.read_bytes() for file in files if file.exists()}
    events = json.loads(Path("out.json").read_text())["traceEvents"]
    jobs = [event["name"].split(": ")[-1] for event in events if event["pid"] == 0 and event["ph"] == "X"]
    return outcome | {"status": done.returncode, "stdout": done.stdout, "stderr": done.stderr}, jobs


cached, jobs = run({})
# Clang has no log to print here, and the variable turns the cache off without moving the headers.
plain, _ = run({"CC_LOG_NOTHING": "1"})
for part in cached.keys() | plain.keys():
    if cached.get(part) != plain.get(part):
        sys.exit(f"{part} differs:\n  with the cache {cached.get(part)!r:.1500}\n  without {plain.get(part)!r:.1500}")
costly = ("precompile", "compile", "device pass", "optimize", "generate", "assemble", "lower")
ran = sorted(job for job in jobs if job.startswith(costly) and not job.endswith("(cached)"))
print(f"status {cached['status']}, ran: {', '.join(ran) or 'nothing'}.")
print(bytes(cached["stderr"]).decode(), end="")
