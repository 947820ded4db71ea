"""Makes seeded random sources, moves their first parts into headers, and has goffload verify its cache on them.

usage: split.py FIRST LAST COMMAND...      the seeds, and goffload with its options

Each source has harmless declarations and one that is awkward, which the seeds take in turn. An awkward one has two
halves. The first is in a header, and leaves something behind that the second depends on.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

# @ becomes a number. What follows a | goes later, and often into the source.
HARMLESS: list[str] = [
    "#define M@(x) ((x) * @ + __COUNTER__)|int m@() { return M@(2); }",
    "struct S@ { char c; virtual ~S@() {} virtual int f() { return @; } };|S@ *s@() { return new S@; }",
    "template <class T> struct T@ { static T n; T get() { return n++; } };\ntemplate <class T> T T@<T>::n = @;|int t@() { return T@<int>().get(); }",
    "int start@();\nstatic int early@ = start@();|int e@() { return early@; }",
    "inline int once@() { static int n = @; return n++; }|int o@() { return once@(); }",
    "namespace { enum E@ { A@ = @ }; }|int n@() { return A@ + __LINE__; }",
    "#pragma pack(push, 1)\nstruct P@ { char c; int i; };\n#pragma pack(pop)|int p@() { return sizeof(P@); }",
    "#pragma GCC visibility push(hidden)\nint hidden@();\n#pragma GCC visibility pop|int hidden@() { return @; }",
    "[[deprecated]] int old@();|int d@() { return old@(); }",
    "template <class T> __device__ T twice@(T x) { return x + x; }|__global__ void k@(float *p) { *p = twice@(*p); }",
    "template <int N> __global__ void each@(int *p) { p[threadIdx.x] = N; }|void l@(int *p) { each@<@><<<1, 1>>>(p); }",
    "__device__ inline int lane@() { __shared__ int s[32]; return s[threadIdx.x]; }|__global__ void g@(int *p) { *p = lane@(); }",
    "#include <cstring>|int c@(const char *s) { return std::strlen(s); }",
    "#include <utility>|__global__ void u@(int *p) { *p = std::move(p[1]); }",
]
AWKWARD: list[str] = [
    "",
    "static __constant__ int v;\ninline void set(int x) { cudaMemcpyToSymbol(v, &x, 4); }|__global__ void k(int *p) { *p = v; }\nvoid f() { set(1); }",
    "inline __device__ int v = 1;\ninline void set(int x) { cudaMemcpyToSymbol(v, &x, 4); }|void f() { set(1); }",
    "inline __host__ __device__ int both() { __shared__ int s; return s = 3; }|int f() { return both(); }",
    "constexpr int both(int x) { return x ? x : throw 1; }|__global__ void k(int *p) { *p = both(1); }",
    "int host();\nstatic auto both = [](int x) { return x ? x : host(); };|__global__ void k(int *p) { *p = decltype(both)(both)(1); }",
    '#define PRAGMA(x) _Pragma(#x)\nPRAGMA(GCC visibility push(hidden))|int f() { return 1; }',
    '#define N 1\n#pragma push_macro("N")\n#undef N\n#define N 2|#pragma pop_macro("N")\nint f() { return N; }',
    "#pragma clang fp eval_method(double)|float f(float a, float b) { return a + b - b; }",
    "#pragma clang attribute push(__attribute__((noinline)), apply_to = function)|int f() { return 1; }\n#pragma clang attribute pop",
    '#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored "-Wunused-variable"|#pragma GCC diagnostic pop\nvoid f() { int unused; }',
    '#pragma clang section data = "mine"|int v = 1;',
    "#pragma redefine_extname f renamed|extern \"C\" int f() { return 1; }",
    "#define OLD 1\n#pragma clang deprecated(OLD)|int f() { return OLD; }",
    "int next();\nnamespace n { static int first = next(); }\nstatic int second = next();|int f() { return second - n::first; }",
    "namespace n { int first() { return 1; } }\nint second() { return 2; }|",
    "inline int later();\nint first() { return later(); }\nint second() { return std::abs(1.0); }\ninline int later() { return std::abs(2L); }|",
    'int a __attribute__((section("s"))) = 1;|extern const int b __attribute__((section("s"))) = 2;',
]


def write(seed: int) -> None:
    rng = random.Random(seed)
    pieces = [piece.replace("@", str(i + 1)).split("|") for i, piece in enumerate(rng.choices(HARMLESS, k=10))]
    begins, _, ends = AWKWARD[seed % len(AWKWARD)].partition("|")
    lines = [first for first, _ in pieces]
    at = rng.randrange(len(lines))
    lines.insert(at, begins)
    lines += rng.sample([second for _, second in pieces], len(pieces))
    outer, inner, end = sorted([rng.randrange(len(lines)), rng.randrange(len(lines)), rng.randrange(at + 1, len(lines))])
    Path("lib").mkdir(exist_ok=True)
    Path("lib/first.h").write_text("\n".join(lines[:outer]) + "\n#include <nested.h>\n")
    Path("lib/nested.h").write_text("\n".join(lines[outer:inner]) + "\n")
    Path("lib/second.h").write_text("\n".join(lines[inner:end]) + "\n" * 20000)  # a small one is not worth precompiling
    Path("a.cu").write_text(['#include <first.h>\n#include <second.h>\n', '#include "lib/first.h"\n#include "second.h"\n'][seed % 2] + "\n".join([*lines[end:], ends]) + "\n")


precompiled = 0
for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
    write(seed)
    search = [["-isystem", str(Path("lib").absolute())], ["-Ilib", "-lineinfo"]][seed % 2]
    command = [*sys.argv[3:], *search, "-c", "a.cu", "-ftime-trace"]
    done = subprocess.run(command, env=os.environ | {"GOFFLOAD_CACHE_VERIFY": "1"}, capture_output=True, text=True)
    if "the cache changed" in done.stderr or done.returncode != 0 and seed % len(AWKWARD) == 0:
        sys.exit(f"seed {seed}:\n{done.stderr}")
    precompiled += any("precompile" in event["name"] for event in json.loads(Path("a.json").read_text())["traceEvents"])
print(f"{precompiled} had headers precompiled")
