"""Prints a CUDA program that runs PTX's arithmetic on edge cases and random operands, and prints a digest for each
instruction. Given an instruction, it prints each of that one's operands and results. Every device should print the same.
"""

INTEGERS: list[str] = ["u16", "s16", "u32", "s32", "u64", "s64"]
WORDS: list[str] = INTEGERS[2:4]
LONGS: list[str] = INTEGERS[2:]
FLOATS: list[str] = ["f32", "f64"]
ROUNDINGS: list[str] = ["rn", "rz", "rm", "rp"]
cases: list[tuple[str, list[str]]] = []


def add(mnemonics: str, types: list[str], signature: str) -> None:
    """In the signature, T is the type, W is twice as wide, and n is a small count."""
    for mnemonic in mnemonics.split():
        for t in types:
            wide = t[0] + str(2 * int(t.lstrip("busf").split("x")[0]))
            cases.append((mnemonic.replace("T", t) if "T" in mnemonic else f"{mnemonic}.{t}", [{"T": t, "W": wide}.get(s, s) for s in signature.split()]))


add("add sub mul.lo mul.hi min max", INTEGERS, "T T T")
add("div rem", INTEGERS, "T T divisor")
add("mad.lo mad.hi sad", INTEGERS, "T T T T")
add("mul.wide", INTEGERS[:4], "W T T")
add("neg abs", INTEGERS[1::2], "T T")
add("add.sat sub.sat", ["s32"], "T T T")
add("mul24.lo mul24.hi", WORDS, "T T T")
add("dp4a.T.u32 dp4a.T.s32 dp2a.lo.T.s32 dp2a.hi.T.u32", WORDS, "T T T T")
add("shl", ["b16", "b32", "b64"], "T T n")
add("shr", INTEGERS, "T T n")
add("shf.l.wrap shf.r.wrap shf.l.clamp shf.r.clamp", ["b32"], "T T T n")
add("popc clz", ["b32", "b64"], "u32 T")
add("brev", ["b32", "b64"], "T T")
add("bfind bfind.shiftamt", LONGS, "u32 T")
add("bfe", LONGS, "T T n n")
add("bfi", ["b32", "b64"], "T T T n n")
add("szext.wrap szext.clamp", WORDS, "T T n")
add("bmsk.wrap bmsk.clamp", ["b32"], "T n n")
add("prmt prmt.T.f4e prmt.T.b4e prmt.T.rc8 prmt.T.ecl prmt.T.ecr prmt.T.rc16", ["b32"], "T T T T")
add("vadd4.T.T.T.sat vsub2.T.T.T.sat vabsdiff4.T.T.T.add vavrg4.T.T.T vmax2.T.T.T vset4.T.T.le", WORDS, "T T T T")
add(" ".join(f"{name}.{r}" for name in ["add", "mul", "div"] for r in ROUNDINGS) + " min max copysign", FLOATS, "T T T")
add(" ".join(f"fma.{r}" for r in ROUNDINGS), FLOATS, "T T T T")
add("sqrt.rn sqrt.rp rcp.rn rcp.rz neg abs", FLOATS, "T T")
add("add.rn.ftz mul.rn.ftz mul.rn.sat min.ftz max.NaN div.rn.ftz", ["f32"], "T T T")
add("add sub mul.ftz add.sat min max", ["f16", "f16x2"], "T T T")
add("fma.rn fma.rn.relu", ["f16", "f16x2", "bf16", "bf16x2"], "T T T T")
add(" ".join(f"set.{c}.u32" for c in "eq ne lt ge equ neu ltu gtu num nan".split()), FLOATS, "u32 T T")
add("set.lt.u32 set.ge.u32", INTEGERS, "u32 T T")
for to in LONGS + ["u16", "s16"]:
    add(" ".join(f"cvt.{r}i.{to}" for r in ROUNDINGS), FLOATS + ["f16"], f"{to} T")
for to in FLOATS + ["f16"]:
    add(" ".join(f"cvt.{r}.{to}" for r in ROUNDINGS), LONGS, f"{to} T")
for to in ["f16", "bf16"]:
    add(f"cvt.rn.{to} cvt.rz.{to} cvt.rn.relu.{to}", ["f32"], f"{to} T")
add("cvt.rn.f32 cvt.rm.f32 cvt.rn.ftz.f32", ["f64"], "f32 T")
add("cvt.rn.f16 cvt.rp.f16", ["f64"], "f16 T")
add("cvt.f32", ["f16"], "f32 T")
add("cvt.rni.T.T cvt.rzi.T.T cvt.rmi.T.T cvt.rpi.T.T cvt.sat.T.T", FLOATS, "T T")
add("cvt.sat.u16 cvt.sat.s16", LONGS, "u16 T")
add("cvt.sat.u32 cvt.sat.s32", LONGS[2:], "u32 T")


def register(t: str) -> tuple[str, str]:
    """Returns its constraint and its type in C++."""
    if t in FLOATS:
        return {"f32": ("f", "float"), "f64": ("d", "double")}[t]
    return ("l", "u64") if t.endswith("64") else ("h", "u16") if t.endswith("16") else ("r", "u32")


def kind(t: str) -> str:
    return t.upper() if t[0] == "f" or t.startswith("bf") or t == "n" else "BITS" + register(t)[1][1:]


print('#include "instructions.h"')
for i, (mnemonic, types) in enumerate(cases):
    result, kinds, inputs = types[0], [], []
    for at, t in enumerate(types[1:]):
        constraint, c = register(result if t == "divisor" else t)
        kinds.append(kind(result if t == "divisor" else t))
        inputs.append(f'"{constraint}"({"nonzero" if t == "divisor" else ""}(as<{c}>(x[{at}])))')
    operands = ", ".join(f"%{at}" for at in range(len(types)))
    print(f"__global__ void k{i}(Operands *all) {{ u64 *x = all[blockIdx.x * blockDim.x + threadIdx.x]; {register(result)[1]} y;")
    print(f'  asm("{mnemonic} {operands};" : "={register(result)[0]}"(y) : {", ".join(inputs)}); x[4] = bits(y); }}')
    print(f'Case c{i}("{mnemonic}", k{i}, {kind(result)}, {{{", ".join(kinds)}}});')
