"""Writes the tables of runtime/api from the headers of CUDA 12 and 13, or checks them.

usage: calls.py [--update] FOLDER CLANG TOOLKIT12 TOOLKIT13

Clang says how each function takes its arguments. A library whose headers a toolkit lacks is taken from the other.
"""
import difflib
import pathlib
import re
import subprocess
import sys
from collections.abc import Container

GRAPHICS = "typedef unsigned GLuint, GLenum, VdpDevice, VdpGetProcAddress, VdpVideoSurface, VdpOutputSurface;\n"
PER_THREAD = "#define CUDA_API_PER_THREAD_DEFAULT_STREAM\n"
# For each library: what its names begin with, and the sets of headers that programs see.
LIBRARIES = {
    "cudart": ("cuda", ["cuda_runtime_api.h cuda_profiler_api.h cuda_gl_interop.h cuda_vdpau_interop.h"]),
    "cuda": ("cu", ["cuda.h cudaProfiler.h cudaGL.h cudaVDPAU.h"]),
    "cublas": ("cublas(?!Lt)", ["cublas_v2.h cublasXt.h", "cublas.h"]),
    "cublasLt": ("cublasLt", ["cublasLt.h"]),
    "curand": ("curand", ["curand.h"]),
    "nvrtc": ("nvrtc", ["nvrtc.h"]),
}
# What compilers call, and no public header declares.
HIDDEN = """cudaError_t __cudaLaunchKernel(void *, dim3, dim3, void **, size_t, cudaStream_t);
cudaError_t __cudaLaunchKernel_ptsz(void *, dim3, dim3, void **, size_t, cudaStream_t);
cudaError_t __cudaGetKernel(void **, void *);
char __cudaInitModule(void **);
"""
CLASSES = {"ptr": "l", "i64": "l", "i32": "i", "i16": "i", "i8": "i", "i1": "i", "float": "f", "double": "d", "<2 x float>": "d"}


def clang_output(clang: str, include: pathlib.Path, text: str, *options: str) -> str:
    command = [clang, "-w", "-Wno-invalid-constexpr", "-I", str(include), "-I", str(pathlib.Path(__file__).parent / "empty"), *options, "-", "-o-"]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def declared(clang: str, include: pathlib.Path, prefix: str, text: str, language: str = "c", known: Container[str] = ()) -> dict[str, str]:
    """Returns the parameters of each function that the text declares, but for those that are known."""
    plain = clang_output(clang, include, text, "-x" + language, "-E", "-P")
    no_body = r"[^{};]*;" if language == "c++" else ""
    names = {name for name in re.findall(rf"(?<![\w(])(?<!return )((?:__)?{prefix}(?:[A-Z]\w*))\s*\({no_body}", plain) if name not in known}
    uses = f"void *all[] = {{{', '.join('(void *)' + name for name in names)}}};"
    ir = clang_output(clang, include, plain + uses, "-x" + language, "-S", "-emit-llvm")
    found = {}
    for name, parameters in re.findall(r"^declare [^@]*@(\w+)\((.*)\)", ir, re.M):
        classes = ["s" if "byval" in p else CLASSES[re.match(r"<.*>|\w+", p)[0]] for p in parameters.split(", ") if p.strip(".")]
        if name in names:
            found[name] = "".join(classes) or "-"
    return found


def functions(clang: str, toolkit: str, library: str) -> dict[str, str]:
    include = pathlib.Path(toolkit, "targets/x86_64-linux/include")
    prefix, sets = LIBRARIES[library]
    found: dict[str, str] = {}
    for headers in sets:
        text = GRAPHICS + "".join(f"#include <{h}>\n" for h in headers.split() if (include / h).exists())
        if library == "cudart":
            text += HIDDEN
        if (include / headers.split()[0]).exists():
            for mode in ["", PER_THREAD] + ["#define __CUDA_API_VERSION_INTERNAL\n"] * (library == "cuda"):
                found = declared(clang, include, prefix, mode + text) | found
            found |= declared(clang, include, prefix, text, "c++", found)  # what takes halves is for C++ alone
    return found


def introductions(toolkit: str, names: set[str]) -> dict[str, int]:
    """Returns the version that brought each of the driver's functions whose name has a suffix, for cuGetProcAddress."""
    text = pathlib.Path(toolkit, "targets/x86_64-linux/include/cudaTypedefs.h").read_text()
    since = {}
    for base in {re.sub(r"_v\d$", "", name) for name in names}:
        versions = sorted({int(v) for v in re.findall(rf"\*\s*PFN_{base}_v(\d+)\)", text)}, reverse=True)
        forms = sorted((n for n in names if re.fullmatch(base + r"_v\d", n)), reverse=True)
        since |= dict(zip(forms, versions))
    return since


def table(clang: str, toolkits: list[str], library: str) -> str:
    old, new = (functions(clang, toolkit, library) for toolkit in toolkits)
    every = new | old
    names = {re.sub(r"_pt(sz|ds)$", "", name) for name in every}
    since = introductions(toolkits[1], names) if library == "cuda" else {}
    rows = ["# Written by testsuite/api/Inputs/calls.py. api.go explains the columns."]
    for name in sorted(names):
        twins = [suffix for suffix in ("ptsz", "ptds") if f"{name}_{suffix}" in every]
        row = [name, every.get(name) or every[f"{name}_{twins[0]}"], *twins[:1]]
        if name in old and new.get(name, old[name]) != old[name]:
            row.append("13=" + new[name])
        if name in since:
            row.append(f"since={since[name]}")
        rows.append(" ".join(row))
    return "\n".join(rows) + "\n"


def main(arguments: list[str]) -> int:
    update = arguments[0] == "--update"
    folder, clang, *toolkits = arguments[update:]
    differences = []
    for library in LIBRARIES:
        path, text = pathlib.Path(folder, library + ".txt"), table(clang, toolkits, library)
        if update:
            path.write_text(text)
        differences += difflib.unified_diff(path.read_text().splitlines(True), text.splitlines(True), str(path), "the headers")
    sys.stdout.writelines(differences)
    return bool(differences)


sys.exit(main(sys.argv[1:]))
