"""Writes an object's OpenCL source to 0.image, and its images to 1.image and on."""

import pathlib
import re
import struct
import sys

data: bytes = pathlib.Path(sys.argv[1]).read_bytes()
for n, found in enumerate(re.finditer(b"\x10\xff\x10\xad\x01", data)):
    offset, size = struct.unpack_from("<QQ", data, found.start() + 32 + 24)
    pathlib.Path(f"{n}.image").write_bytes(data[found.start() + offset :][:size].removesuffix(b"\0" if n == 0 else b""))
