"""Writes a source that calls the built-in functions of OpenCL C 3.0 as clang's header declares them, with a kernel for each name.

To keep it small, it leaves out vectors of 2, 8 and 16 elements and most conversions; with the argument "all" it does not.
"""

import os
import re
import subprocess
import sys

FEATURES: list[str] = """cl_khr_3d_image_writes cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_subgroups __opencl_c_3d_image_writes
    __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst __opencl_c_generic_address_space __opencl_c_images __opencl_c_subgroups""".split()
MACROS: list[str] = [f"-D__opencl_c_{name}" for name in ("atomic_scope_device", "atomic_scope_all_devices", "work_group_collective_functions")]

command: list[str] = ["clang-19", "--target=nvptx64", "-nogpulib", "-E", "-P", "-cl-std=CL3.0", "-cl-no-stdinc", "-Xclang", "-cl-ext=+" + ",+".join(FEATURES), *MACROS]
header: str = subprocess.run([*command, "-include", "opencl-c.h", "-x", "cl", os.devnull], capture_output=True, text=True, check=True).stdout
header = re.sub(r"__attribute__ ?\(\(\w+\)\)|(?<=[,(])\n", " ", header)

kernels: dict[str, list[tuple[dict[str, str], str]]] = {}
for result, name, parameters in re.findall(r"^(?!typedef)(.*?)(\w+) ?\(([^()]*)\);$", header, re.M):
    is_rare = re.search(r"[a-z](2|8|16)\b", name + parameters) and "image" not in name or name.startswith("convert") and "float" not in name + parameters
    if "..." in parameters or "_depth_t" in parameters or name == "get_work_dim" or is_rare and sys.argv[1:] != ["all"]:
        continue
    opaque, arguments = {}, []
    for parameter in filter(lambda p: p.strip() not in ("", "void"), parameters.split(",")):
        if "*" in parameter:
            kind = parameter.split("*")[0].strip()
            space = re.search(r"\b(?:__)?(global|local|constant|private)\b", kind)
            arguments.append(f"({kind} *){'private' if not space or space[1] == 'private' else space[1]}_memory")
        elif image := re.search(r"(?:(read|write)_only )?(image\w+_t|sampler_t)", parameter):
            arguments.append(f"{image[1] or 'read'}_{image[2]}")
            opaque[arguments[-1]] = image[0]
        else:
            kind = " ".join(word for word in parameter.split() if word != "const").replace("unsigned ", "u").split()[0]
            arguments.append("0" if kind == "event_t" else f"*(global {kind} *)global_memory")
    call, result = f"{name}({', '.join(arguments)})", result.strip()
    kernels.setdefault(name, []).append((opaque, call if result in ("void", "event_t") else f"*(volatile global {result} *)global_memory = {call}"))

for name, calls in kernels.items():
    opaque = {variable: kind for each, _ in calls for variable, kind in each.items()}
    print(f"kernel void call_{name}(global long16 *global_memory, local long16 *local_memory, constant long16 *constant_memory", end="")
    print(*(f", {kind} {variable}" for variable, kind in opaque.items()), ") {\n  long16 private_memory[1] = {*global_memory};")
    print(*(f"  {call};" for _, call in calls), "}", sep="\n")
