"""Runs a command while an nginx of its own serves WebDAV on the loopback interface.

usage: webdav.py COMMAND...

The command finds the server's address in SERVER, its files in STORED, and in SILENT the address of a socket that never
answers. Under /private the server wants the user ann with the password open-sesame, and under /token a bearer token.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

with socket.socket() as probe:
    probe.bind(("127.0.0.1", 0))
    port: int = probe.getsockname()[1]

# As root, the server becomes a user who cannot read the test's files.
with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.create_server(("127.0.0.1", 0)) as silent:
    os.chmod(folder, 0o777)
    Path(folder, "users").write_text("ann:{PLAIN}open-sesame\n")
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    Path(folder, "nginx.conf").write_text(f"""
        daemon off; pid {folder}/pid; events {{}}
        http {{
          {temporary} access_log off;
          server {{
            listen 127.0.0.1:{port}; root {folder}/stored;
            dav_methods PUT; create_full_put_path on; client_max_body_size 0;
            location /private {{ auth_basic cache; auth_basic_user_file {folder}/users; }}
            location /token {{ if ($http_authorization != "Bearer open-sesame") {{ return 403; }} }}
          }}
        }}""")
    server = subprocess.Popen(["/usr/sbin/nginx", "-e", "stderr", "-c", f"{folder}/nginx.conf"], stderr=subprocess.DEVNULL)
    try:
        while not Path(folder, "pid").exists() and server.poll() is None:
            time.sleep(0.05)
        places = {"SERVER": f"127.0.0.1:{port}", "SILENT": f"127.0.0.1:{silent.getsockname()[1]}", "STORED": f"{folder}/stored"}
        status: int = subprocess.call(sys.argv[1:], env=os.environ | places)
    finally:
        server.terminate()
        server.wait()
sys.exit(status)
