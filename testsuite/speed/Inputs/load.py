"""Stands for clang, and records how many of itself are running.

usage: load.py LOG CLANG ARGUMENTS...
"""

import subprocess
import sys
import time


def record(change: str) -> None:
    with open(sys.argv[1], "a") as log:
        log.write(change + "\n")


if len(sys.argv) == 2:
    now = most = 0
    for line in open(sys.argv[1]):
        now += int(line)
        most = max(most, now)
    print("at most", most)
elif "-###" in sys.argv or "-print-resource-dir" in sys.argv:
    sys.exit(subprocess.call(sys.argv[2:]))
else:
    record("+1")
    time.sleep(0.2)
    status = subprocess.call(sys.argv[2:])
    record("-1")
    sys.exit(status)
