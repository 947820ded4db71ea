"""Prints C++ that shows every constant, size and offset in the built-in driver_types.h."""

import re
import sys
from pathlib import Path

text: str = re.sub(r"/\*.*?\*/", "", Path(sys.argv[1]).read_text(), flags=re.DOTALL)
values: list[str] = re.findall(r"#define (cuda\w+) ", text)
for kind, name, body in re.findall(r"(enum|struct|union) (\w+) \{(.*?)\}", text, flags=re.DOTALL):
    values += [f"sizeof({name})", f"alignof({name})"]
    if kind == "enum":
        values += re.findall(r"cuda\w+", body)
        continue
    for field in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
        if field != "__unnamed":
            values += [f"offsetof({name}, {field})", f"sizeof({name}::{field})"]
assert len(values) > 400, len(values)
print(*(f"SHOW({value})" for value in values), sep="\n")
for error in re.findall(r"cudaError[A-Z]\w+", text):
    print(f"std::puts(cudaGetErrorName({error}));")
