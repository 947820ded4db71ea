"""Runs a command while a distcc server of its own listens on the loopback interface.

usage: distccd.py COMMAND...      the server writes server.log
"""

import os
import socket
import subprocess
import sys
import tempfile
import time

with socket.socket() as probe:
    probe.bind(("127.0.0.1", 0))
    port: int = probe.getsockname()[1]

# As root, the server becomes a user who cannot read the test's files. A real one has none of them.
with tempfile.TemporaryDirectory(dir="/tmp") as folder, open("server.log", "w") as log:
    os.chmod(folder, 0o777)
    options = f"--daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1 --port {port} --jobs 2 --log-stderr --log-level info"
    server = subprocess.Popen(["distccd", *options.split()], stderr=log, cwd=folder, env=os.environ | {"TMPDIR": folder})
    try:
        while "listening on" not in open("server.log").read() and server.poll() is None:
            time.sleep(0.05)
        client = {"DISTCC_HOSTS": f"127.0.0.1:{port}", "DISTCC_DIR": os.getcwd(), "DISTCC_BACKOFF_PERIOD": "0"}
        status: int = subprocess.call(sys.argv[1:], env=os.environ | client)
    finally:
        server.terminate()
        server.wait()
sys.exit(status)
