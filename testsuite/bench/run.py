"""Measures goffload beside its peers, and prints the table of docs/performance.md.

usage: run.py TOOLS [PART...]      the parts are project, cuda, thrust, openmp, plain, scale, run, everyday, products and check

goffload has to be on PATH. TOOLS is the folder that .ci/install fills.
"""

import itertools
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

INPUTS: Path = Path(__file__).absolute().parent / "Inputs"
TOOLS: Path = Path(sys.argv[1]).absolute()
CUDA: Path = TOOLS / "cuda-12.9"
CLANG: str = os.environ.setdefault("GOFFLOAD_CLANG", "clang-19")
LIBOMP: str = "/usr/lib/llvm-19/lib"
ARCHS: list[int] = [75, 80, 86, 90]

Command = list[str | Path]
Action = Callable[[], float]


def run(command: Command, **environment: str) -> str:
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[:12]} failed:\n{done.stderr}")
    return done.stdout


def timed(command: Command, before: Callable[[], object] = lambda: None, **environment: str) -> Action:
    def action() -> float:
        before()
        start = time.perf_counter()
        run(command, **environment)
        return time.perf_counter() - start

    return action


def turns(rounds: int, *actions: Action) -> list[list[float]]:
    """The actions take turns, so that a slow spell of the machine falls on all of them."""
    return [[action() for action in actions] for _ in range(rounds)]


def medians(rounds: int, *actions: Action) -> list[float]:
    return [statistics.median(times) for times in zip(*turns(rounds, *actions))]


def show(seconds: float) -> str:
    return next(f"{seconds / scale:.3g} {unit}" for scale, unit in [(1, "s"), (1e-3, "ms"), (1e-6, "µs")] if abs(seconds) >= scale or unit == "µs")


def row(work: str, ours: float, peer: str, theirs: float, goal: float | None = None) -> None:
    verdict = "" if goal is None else f"{goal:g}" + ("" if ours / theirs <= goal else ", missed")
    print(f"| {work} | {show(ours)} | {peer} | {show(theirs)} | {ours / theirs:.2g} | {verdict} |", flush=True)


def editor(path: str, mark: str) -> Callable[[], object]:
    """Each edit is new to the cache."""
    numbers = itertools.count(3)
    return lambda: Path(path).write_text(re.sub(rf"(/\* {mark} \*/) \d+", rf"\1 {next(numbers)}", Path(path).read_text()))


def clear() -> None:
    run(["goffload", "cache", "clear"])


def usual_toolkit() -> Path:
    """Stock clang does not know conda's layout."""
    toolkit = Path("toolkit").absolute()
    if not toolkit.exists():
        toolkit.mkdir()
        for link, to in {"bin": "bin", "nvvm": "nvvm", "include": "targets/x86_64-linux/include", "lib64": "targets/x86_64-linux/lib"}.items():
            (toolkit / link).symlink_to(CUDA / to)
    return toolkit


def compile_project() -> None:
    sources = [f"op{number}.cu" for number in range(1, 21)]
    for checkout in "first", "second":
        Path(checkout).mkdir()
        shutil.copy(INPUTS / "project/common.cuh", checkout)
        for number, source in enumerate(sources, 1):
            Path(checkout, source).write_text((INPUTS / "project/op.cu").read_text().replace("NUMBER", str(number)))
    common = ["-O3", "-std=c++17", "-c"]
    gencode = [f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in (75, 86)]
    ours = ["goffload", f"--cuda-path={CUDA}", *gencode, *common]
    nvcc = [str(CUDA / "bin/nvcc"), "-ccbin", "g++", *gencode, *common]
    clang = [CLANG, "-w", f"--cuda-path={usual_toolkit()}", "--offload-arch=sm_75", "--offload-arch=sm_86", *common]

    def one(command: list[str], checkout: str = "first", before: Callable[[], object] = lambda: None) -> Action:
        return timed(["env", "-C", checkout, *command, sources[0]], before, CCACHE_DIR=os.path.abspath("ccache"))

    def whole(command: list[str], before: Callable[[], object] = lambda: None) -> Action:
        Path("sources").write_text("\n".join(sources))
        return timed(["env", "-C", "first", "xargs", "-a", "../sources", "-n1", f"-P{len(os.sched_getaffinity(0))}", *command], before)

    def rows(work: str, mine: float, peers: dict[str, float], goal: float) -> None:
        for peer, theirs in peers.items():
            row(work, mine, peer, theirs, goal if theirs == min(peers.values()) else None)

    cold, *peers = medians(1, whole(ours, clear), whole(nvcc), whole(clang))
    rows("The whole project, empty cache", cold, dict(zip(("nvcc", "clang"), peers)), 0.5)

    plain, *peers, cached_nvcc, cached_clang = (one(command, "second") for command in (ours, [*nvcc, "-t2"], clang, ["ccache", *nvcc], ["ccache", *clang]))
    one(["ccache", *nvcc])(), one(["ccache", *clang])()
    second, *times = medians(5, plain, *peers, cached_nvcc, cached_clang)
    rows("One source in a second checkout", second, dict(zip(("nvcc -t2", "clang"), times)), 0.03)
    rows("One source in a second checkout", second, dict(zip(("ccache nvcc", "ccache clang"), times[2:])), 1)

    lines = [*ours, "-lineinfo"]
    one(lines)()
    edit_kernel, edit_host = (one(lines, before=editor(f"first/{sources[0]}", mark)) for mark in ("KERNEL", "HOST"))
    kernel, nvidia, host, stock = medians(5, edit_kernel, one([*nvcc, "-t2", "-lineinfo"]), edit_host, one([*clang, "-gline-tables-only"]))
    rows("One source with -lineinfo, after editing a kernel", kernel, {"nvcc -t2": nvidia, "clang": stock}, 0.2)
    rows("One source with -lineinfo, after editing host code", host, {"nvcc -t2": nvidia, "clang": stock}, 0.15)


def compile_cuda(name: str, source: str, rounds: int, goal: float) -> None:
    shutil.copy(INPUTS / source, source)
    options = ["-O2", f"--cuda-path={usual_toolkit()}", "-c", source]
    gpus = [f"--offload-arch=sm_{sm}" for sm in ARCHS]
    default = ["goffload", *options]
    ours = [*default, *gpus]
    # Clang 19 needs this to compile Thrust at all.
    stock = [CLANG, "-w", "-U__cpp_pack_indexing", *options]
    nvcc = [CUDA / "bin/nvcc", "-ccbin", "g++", "-t2", "-O2", *(f"-gencode=arch=compute_{sm},code=sm_{sm}" for sm in ARCHS), "-c", source]
    run(ours)
    # A machine's speed drifts within a round, so the edits stand on either side of their closest peer.
    clang, off, cold, kernel, nvidia, host, same = medians(
        rounds, timed([*stock, *gpus]), timed(ours, GOFFLOAD_CACHE="off"), timed(ours, clear),
        timed(ours, editor(source, "KERNEL")), timed(nvcc), timed(ours, editor(source, "HOST")), timed(ours),
    )
    row(f"{name}, cache off", off, "clang", clang, 0.65)
    row(f"{name}, empty cache", cold, "clang", clang, 1)
    for edit, seconds in ("a kernel", kernel), ("host code", host):
        row(f"{name}, after editing {edit}", seconds, "clang", clang, goal)
        row(f"{name}, after editing {edit}", seconds, "nvcc -t2", nvidia, goal if source == "thrust.cu" else None)
    row(f"{name}, unchanged", same, "clang", clang, 0.02)
    # Clang has no CPU image to make, so this is not the same work.
    clang, cold, kernel = medians(rounds, timed([*stock, gpus[0]]), timed(default, clear), timed(default, editor(source, "KERNEL")))
    row(f"{name}, PTX and CPU image, empty cache", cold, "clang, sm_75", clang)
    row(f"{name}, PTX and CPU image, after editing a kernel", kernel, "clang, sm_75", clang)
    peak = int(run([sys.executable, INPUTS / "peak.py", *ours], GOFFLOAD_CACHE="off"))
    clear()
    notes.append(f"goffload's own memory for {source}: {peak >> 10} MB, and {int(run([sys.executable, INPUTS / 'peak.py', *ours])) >> 10} MB into an empty cache")


def compile_openmp() -> None:
    shutil.copy(INPUTS / "openmp.c", ".")
    ours = ["goffload", "-O2", "-fopenmp", f"--cuda-path={CUDA}", "--offload-arch=cpu,sm_80,gfx90a", "openmp.c"]
    gpus = ["-Xopenmp-target=nvptx64-nvidia-cuda", "-march=sm_80", "-Xopenmp-target=amdgcn-amd-amdhsa", "-march=gfx90a"]
    stock = [CLANG, "-w", "-O2", "-fopenmp", "-fuse-ld=lld", f"--cuda-path={CUDA / 'targets/x86_64-linux'}", f"-L{LIBOMP}",
             "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode",
             "-fopenmp-targets=x86_64-pc-linux-gnu,nvptx64-nvidia-cuda,amdgcn-amd-amdhsa", *gpus, "openmp.c"]
    run(ours)
    run(ours, GOFFLOAD_CACHE="off")
    path = f"{os.environ['PATH']}:{CUDA / 'bin'}:{LIBOMP}/../bin"
    clang, off, edited, host = medians(
        21, timed(stock, PATH=path, LIBRARY_PATH=LIBOMP), timed(ours, GOFFLOAD_CACHE="off"), timed(ours, editor("openmp.c", "KERNEL")), timed(ours, editor("openmp.c", "HOST")),
    )
    row("OpenMP for three devices, compile and link, cache off", off, "clang, lld", clang, 0.6)
    row("The same, after editing a region", edited, "clang, lld", clang, 0.6)
    row("The same, after editing host code", host, "clang, lld", clang, 0.6)


def compile_plain() -> None:
    Path("plain.c").write_text("int x;\n")
    for name, rounds, options in ("one line of C", 400, ["plain.c"]), ("a small C++ file", 61, ["-O2", INPUTS / "plain.cpp"]):
        pairs = turns(rounds, *(timed([compiler, "-c", *options]) for compiler in ("goffload", CLANG)))
        ours, clang = map(statistics.median, zip(*pairs))
        row(f"`-c` with nothing to offload, {name}", ours, "clang", clang)
        added = statistics.median(mine - theirs for mine, theirs in pairs)
        notes.append(f"goffload adds {show(added)} to the -c of {name}")
    Path("empty.go").write_text("package main\n\nfunc main() {}\n")
    run(["go", "build", "empty.go"])
    times = turns(400, timed(["goffload", "-c", "plain.c"]), timed([CLANG, "-c", "plain.c"]), timed(["./empty"]))
    notes.append(f"that line takes {show(statistics.median(a - b - c for a, b, c in times))} more than clang and an empty Go program; the goal is 1 ms")


def scale() -> None:
    builtin = ["goffload", "-O2", "--cuda-path=builtin"]
    kernel = "__global__ void k{0}(int *x) {{ x[threadIdx.x] += {0}; }}\n"
    for count in 200, 2000:
        Path(f"{count}.cu").write_text("".join(kernel.format(i) for i in range(count)))
    many, few = medians(1, *(timed([*builtin, "-c", f"{count}.cu"], GOFFLOAD_CACHE="off") for count in (2000, 200)))
    row("A file of 2,000 kernels", many, "200", few, 10)

    # The copies of an object have only local symbols, and each has a fatbinary.
    Path("one.cu").write_text("static __global__ void k() {}\nstatic int launched = (k<<<1, 1>>>(), 1);\n")
    Path("main.cpp").write_text("int main() {}\n")
    run([*builtin, "-c", "one.cu", "main.cpp"])
    objects = [shutil.copy("one.o", f"one{i}.o") for i in range(2000)]
    many, few = medians(3, *(timed([*builtin, "main.o", *objects[:count]]) for count in (2000, 200)))
    row("A link of 2,000 objects", many, "200", few, 10)


def race(*programs: tuple[str, dict[str, str]], tolerance: float = 0, rounds: int = 15) -> list[dict[str, float]]:
    """Each program prints lines of a name, a time and a result, and the results have to agree within rounding."""
    times: list[dict[str, list[float]]] = [{} for _ in programs]
    results: dict[str, float] = {}
    for _ in range(rounds):
        for (program, environment), taken in zip(programs, times):
            for name, seconds, result in map(str.split, run([*program.split()], **environment).splitlines()):
                taken.setdefault(name, []).append(float(seconds))
                if not math.isclose(results.setdefault(name, float(result)), float(result), rel_tol=tolerance):
                    sys.exit(f"{program}: {name} gave {result}, and before that {results[name]}")
    return [{name: statistics.median(values) for name, values in taken.items()} for taken in times]


def run_programs() -> None:
    builtin = ["goffload", "-O2", "--cuda-path=builtin"]
    mean = statistics.geometric_mean
    run([*builtin, INPUTS / "kernels.cu", "-o", "cuda"])
    run(["goffload", "-O2", INPUTS / "opencl.c", INPUTS / "kernels.cl", "-lOpenCL", "-o", "opencl"])
    ours, *pocls = race(("./cuda", {}), ("./opencl", {}), ("./opencl", {"OCL_ICD_VENDORS": str(TOOLS / "pocl-7/etc/OpenCL/vendors")}))
    for name in ours:
        row(f"Kernel with barriers: {name}", ours[name], "PoCL 7.1", pocls[1][name])
    for version, pocl in zip(("3.1", "7.1"), pocls):
        row("Their geometric mean", mean(ours.values()), f"PoCL {version}", mean(pocl.values()), 0.25)

    run([*builtin, INPUTS / "streams.cu", "-o", "streams"])
    run([CLANG, "-O2", "-march=native", "-fopenmp", f"-L{LIBOMP}", "-x", "c++", INPUTS / "streams.cu", "-o", "loops"])
    ours, loops = race(("./streams", {}), ("./loops", {}))
    strided = ours.pop("grid-stride"), loops.pop("grid-stride")
    row("Scale, add and triad, geometric mean", mean(ours.values()), "OpenMP loop", mean(loops.values()), 1.3)
    row("Triad as a grid-stride loop", strided[0], "OpenMP loop", strided[1], 1.3)

    for runtime in "go", "vendor":
        run(["goffload", "-O2", "-fopenmp", "--offload-arch=cpu", f"--goffload-runtime={runtime}", INPUTS / "regions.c", "-o", runtime])
    ours, theirs = race(("./go", {}), ("./vendor", {}))
    row("OpenMP region with a small map", ours["regions"] / 10000, "libomptarget", theirs["regions"] / 10000, 1)
    go, vendor = medians(100, timed(["./go", "start"]), timed(["./vendor", "start"]))
    row("OpenMP program's start-up", go, "libomptarget", vendor, 0.5)

    run([*builtin, INPUTS / "launches.cu", "-o", "launches"])
    notes.append(f"a launch on the CPU device, awaited: {show(race(('./launches', {}))[0]['awaited'] / 10000)}")


def run_everyday() -> None:
    run(["goffload", "-O2", f"--cuda-path={CUDA}", "--offload-arch=cpu", INPUTS / "everyday.cu", "-o", "kernels"])
    run([CLANG, "-O3", "-march=native", "-ffast-math", "-fveclib=libmvec", "-fopenmp", f"-L{LIBOMP}", "-x", "c++", INPUTS / "everyday.cu", "-lmvec", "-lm", "-lstdc++", "-o", "loops"])
    ours, loops = race(("./kernels", {}), ("./loops", {}), tolerance=1e-3)
    single = ours.pop("single"), loops.pop("single")
    for name in ours:
        row(name, ours[name], "OpenMP loops", loops[name], 4)
    row("Their geometric mean", statistics.geometric_mean(ours.values()), "OpenMP loops", statistics.geometric_mean(loops.values()), 1.5)
    row("A loop in `<<<1, 1>>>`", single[0], "a plain loop", single[1], 2)


def run_products() -> None:
    run(["goffload", "-O2", f"--cuda-path={CUDA}", "--offload-arch=sm_80,cpu", INPUTS / "products.cu", "-lcublas", "-o", "products"])
    (times,) = race(("./products", {}))
    row("`cublasSgemm`", times["cublas"], "OpenBLAS", times["openblas"], 1.1)
    row("A product by `wmma`", times["mma"], "the same by FMAs", times["fma"], 2)


def run_checks() -> None:
    mean = statistics.geometric_mean
    build = ["goffload", "-O2", "-DRUNS=3", f"--cuda-path={CUDA}"]
    for source in "kernels", "everyday":
        run([*build, INPUTS / f"{source}.cu", "-o", source])
        plain, checked = race((f"./{source}", {}), (f"goffload check --tool memcheck ./{source}", {}), tolerance=1e-3, rounds=3)
        worst = max(plain, key=lambda name: checked[name] / plain[name])
        row(f"Memory checks: {source}.cu, geometric mean", mean(checked.values()), "unchecked", mean(plain.values()), 20)
        row(f"The slowest of those, {worst}", checked[worst], "unchecked", plain[worst], 20)

    for side in 256, 1024:
        run([*build, f"-DSIDE={side}", INPUTS / "kernels.cu", "-o", f"side{side}"])
    run(["goffload", "-O2", "-DRUNS=1", "-DSIDE=256", INPUTS / "opencl.c", INPUTS / "kernels.cl", "-lOpenCL", "-o", "opencl"])
    small, theirs = race(("goffload check ./side256", {}), ("oclgrind --data-races --uninitialized ./opencl", {}), rounds=1)
    row("All checks: kernels.cu, geometric mean", mean(small.values()), "Oclgrind", mean(theirs.values()), 0.05)
    (large,) = race(("goffload check ./side1024", {}), rounds=1)
    del small["product"], large["product"]  # its threads also have more to do
    row("All checks, 16 times the threads", mean(large.values()), "the fewer", mean(small.values()), 20)
    more, less = (int(run(["goffload", "check", sys.executable, INPUTS / "peak.py", f"./side{side}"]).split()[-1]) for side in (1024, 256))
    notes.append(f"with all checks, a byte of the device's memory takes {(more - less) * 1024 / (8 * (1024**2 - 256**2)):.1f} bytes; the goal is 16")


PARTS: dict[str, Callable[[], None]] = {
    "project": compile_project,
    "cuda": lambda: compile_cuda("Small CUDA file", "small.cu", 9, 0.2),
    "thrust": lambda: compile_cuda("Thrust file", "thrust.cu", 3, 0.25),
    "openmp": compile_openmp, "plain": compile_plain, "scale": scale, "run": run_programs, "everyday": run_everyday,
    "products": run_products, "check": run_checks,
}
notes: list[str] = []

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ.update(GOFFLOAD_CACHE=f"{folder}/cache", GOFFLOAD_DEVICE="cpu", OMP_TARGET_OFFLOAD="mandatory")
    os.environ.pop("MAKEFLAGS", None)
    print("| Work | goffload | Peer | Its time | Ratio | Goal |\n|---|---|---|---|---|---|")
    for part in sys.argv[2:] or PARTS:
        PARTS[part]()
    print("", *notes, sep="\n")
