"""Runs a command, and prints the most memory in KiB that it held itself, without its children."""

import re
import subprocess
import sys
import time
from pathlib import Path

command = subprocess.Popen(sys.argv[1:])
peak: str = "0"
while command.poll() is None:
    if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{command.pid}/status").read_text()):
        peak = found[1]
    time.sleep(0.002)
print(peak)
sys.exit(command.returncode)
