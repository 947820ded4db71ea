"""goffload's lit suite. `make lit` runs it for each supported clang.

Parameters (-D NAME=VALUE):
  clang   the major version of clang to wrap; default 19
  build   the folder that holds bin/goffload and receives the tests' files
  tools   the folder that holds the CUDA toolkits, CMake 4 and PoCL 7, as .ci/install leaves it
  after   if set, another clang's run has covered the tests that are the same for any
  strict  if set, a missing feature is an error and no test is skipped
"""

import os
import platform
import shlex
import subprocess
from pathlib import Path

import lit.formats

suite: Path = Path(__file__).parent
clang: str = lit_config.params.get("clang", "19")
build: Path = Path(lit_config.params.get("build", suite.parent / "build")).absolute()
tools: Path = Path(lit_config.params.get("tools", Path.home() / ".cache/goffload-dev")).absolute()
llvm: Path = Path(f"/usr/lib/llvm-{clang}/bin")
cuda12: Path = tools / "cuda-12.9"
cuda13: Path = tools / "cuda-13.0"

config.name = f"goffload-clang-{clang}"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".cu", ".cl", ".test"]
config.excludes = ["Inputs", "bench"]
if lit_config.params.get("after"):
    config.excludes += ["gpu-pack", "nvidia", "runtime", "ccache.test", "cleanup.test", "algorithms.cu", "objects.test", "jobs.test", "store.test", "server.test", "device-runtime.test"]
    config.excludes += ["install", "hardship.test", "paths.test", "reproducible.test", "tools.test", "files.test", "manual.test"]
    config.excludes += ["checkouts.test", "parts.test", "settings.test", "clean.test", "command.test", "layouts.test", "accuracy.cu", "vectors.cu"]
config.test_source_root = str(suite)
config.test_exec_root = str(build / f"lit-{clang}")

features: dict[str, Path] = {
    f"clang-{clang}": llvm / "clang",
    "lld": llvm / "ld.lld",
    "cuda": cuda12 / "bin/ptxas",
    "cuda-13": cuda13 / "bin/ptxas",
    "openmp": Path("/usr/lib/llvm-19/lib/libomp.so"),
    "libclc": Path("/usr/lib/clc/nvptx64--.bc"),
    "rocm": Path("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc"),
    "opencl": Path("/etc/OpenCL/vendors/pocl.icd"),
    "spirv": Path("/usr/bin/spirv-val"),
    "pocl-7": tools / "pocl-7/etc/OpenCL/vendors",
    "gdb": Path("/usr/bin/gdb"),
    "mlir": llvm / "mlir-opt",
    "ccache": Path("/usr/bin/ccache"),
    "distcc": Path("/usr/bin/distccd"),
    "rpc-server": Path("/usr/lib/llvm-19/lib/libllvmlibc_rpc_server.a"),
    "nginx": Path("/usr/sbin/nginx"),
    "qemu": Path("/usr/bin/qemu-x86_64"),
    "cmake": Path("/usr/bin/ninja"),
    "cmake-4": tools / "cmake-4/bin/cmake",
    "meson": Path("/usr/bin/meson"),
    "sanitizers": llvm.parent / f"lib/clang/{clang}/lib/linux/libclang_rt.asan-{platform.machine()}.a",
}
for feature, witness in features.items():
    if witness.exists():
        config.available_features.add(feature)
    elif lit_config.params.get("strict"):
        lit_config.fatal(f"feature {feature} needs {witness}; run .ci/install test")

config.environment.update({name: value for name, value in os.environ.items() if name.startswith("GO") and not name.startswith("GOFFLOAD")})
config.environment.update(
    PATH=os.pathsep.join([str(build / "bin"), str(llvm), os.environ["PATH"]]),
    HOME=os.environ.get("HOME", str(build)),  # for Go's modules
    GOCACHE=subprocess.check_output(["go", "env", "GOCACHE"], text=True).strip(),
    GOFFLOAD_CLANG=str(llvm / "clang"),
    # With the cache off too, a test finds the runtime that another has built, and leaves the user's folder alone.
    XDG_CACHE_HOME=str(build / "cache"),
    GOFFLOAD_CACHE=str(build / "cache/goffload"),
    GOFFLOAD_DEVICE="cpu",
    POCL_CACHE_DIR=str(build / "pocl"),
    OMP_TARGET_OFFLOAD="mandatory",
)


def quoted(path: Path) -> str:
    return shlex.quote(str(path))


# The first match wins, so a name comes before its prefixes.
warnings: str = "-Wall -Wextra -Werror"
config.substitutions += [
    ("%builtin", f"goffload {warnings} --cuda-path=builtin"),
    ("%toolkit13", f"goffload {warnings} --cuda-path={quoted(cuda13)}"),
    ("%toolkit", f"goffload {warnings} --cuda-path={quoted(cuda12)}"),
    ("%openmp", f"goffload {warnings} -fopenmp --offload-arch=cpu"),
    ("%nvptx", f"goffload {warnings} -fopenmp --offload-arch=sm_80 --cuda-path={quoted(cuda12)}"),
    ("%amd", f"goffload {warnings} -fopenmp --offload-arch=gfx90a"),
    ("%major", clang),
    ("%tools", quoted(tools)),
    ("%cuda13", quoted(cuda13)),
    ("%cuda", quoted(cuda12)),
    ("%examples", quoted(suite.parent / "examples")),
    ("%root", quoted(suite.parent)),
    ("%split", "rm -rf %t.dir && split-file %s %t.dir && cd %t.dir"),
    ("%fresh", "rm -rf %t.dir && mkdir %t.dir && cd %t.dir"),
]
