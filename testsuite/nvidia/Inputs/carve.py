"""Prints the image in the first offload container of a file."""

import struct
import sys
from pathlib import Path

data = Path(sys.argv[1]).read_bytes()
start = data.index(b"\x10\xff\x10\xad\x01\x00\x00\x00")
(entry,) = struct.unpack_from("<Q", data, start + 16)
offset, size = struct.unpack_from("<QQ", data, start + entry + 24)
sys.stdout.buffer.write(data[start + offset :][:size])
