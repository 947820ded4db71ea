"""Prints a CUDA program of random kernels. Each has a twin for the host, which takes
one statement at a time for all the threads of a block, and both have to give the same.

usage: kernels.py SEED COUNT
"""

import random
import sys
from dataclasses import dataclass, field

REGISTERS: dict[str, str] = {"b": "u8", "h": "short", "u": "u32", "i": "int", "w": "u64", "l": "s64"}
SHAPES: list[tuple[int, int, int]] = [(1, 1, 1), (32, 1, 1), (33, 1, 1), (64, 1, 1), (100, 1, 1), (256, 1, 1), (16, 16, 1), (7, 5, 3), (24, 3, 2)]
DEEPEST = 3


@dataclass
class Kernel:
    """Each statement is written twice. A thread of the host is at work if bit `depth` of its `on` is set."""

    chance: random.Random
    features: set[str]
    device: list[str] = field(default_factory=list)
    host: list[str] = field(default_factory=list)

    def value(self, size: int = 2) -> str:
        """Returns a u64, and so overflows freely."""
        pick = self.chance.choice
        if size == 0:
            leaves = [f"t.{pick(list(REGISTERS))}"] * 4 + ["t.x", "t.y", "t.id", "t.global", "__builtin_bit_cast(u32, t.f)"]
            leaves += [str(self.chance.randrange(1, 70)), f"in[t.global + {self.chance.randrange(9)}]"]
            return f"u64({pick(leaves)})"
        a, b, width = self.value(size - 1), self.value(self.chance.randrange(size)), pick(["u32", "u64"])
        return "u64(" + pick([
            f"{width}({a}) {pick('+-*^&|')} {width}({b})",
            f"{width}({a}) {pick('+-*')} {width}({b})",
            f"{pick(['int', 's64', width])}({a}) >> {b} % 32",
            f"{width}({a}) << {b} % 32",
            f"{pick(['int', 's64', width])}({a}) {pick('/%')} int({b} % 999 + 1)",
            f"{self.condition()} ? {a} : {b}",
            f"{pick(list(REGISTERS.values()))}({a})",
            f"in[{a} % INPUTS]",
        ]) + ")"

    def condition(self) -> str:
        pick, bound = self.chance.choice, self.chance.randrange(1, 70)
        return pick([f"{pick(['t.x', 't.id', 't.global'])} {pick(['<', '>=', '==', '!='])} {bound}", f"int({self.value(0)}) < int({self.value(0)})",
                     f"({self.value(0)} & {pick([1, 3, 8])}) != 0"])

    def both(self, depth: int, text: str) -> None:
        self.device.append(text)
        self.host.append(f"EACH({depth}) {{ {text} }}")

    def target(self) -> str:
        return "t." + self.chance.choice(list(REGISTERS))

    def assign(self, depth: int) -> None:
        self.both(depth, f"{self.target()} = {self.value()};")

    def floats(self, depth: int) -> None:
        self.both(depth, f"t.f = t.f * 0.375f {self.chance.choice('+-')} float(short({self.value(1)})) / 7;")

    def store(self, depth: int) -> None:
        self.both(depth, f"t.local[{self.value(1)} % 5] += {self.value(1)};" if "arrays" in self.features else f"out[t.global] += {self.value(1)};")

    def atomic(self, depth: int) -> None:
        self.both(depth, f"add(&sums[{self.value(1)} % SUMS], {self.value(1)});")

    def vote(self, depth: int, among: int, condition: str) -> None:
        """Finds the lanes that will be at work one level down."""
        if "warps" in self.features:
            self.device.append(f"t.lanes[{depth + 1}] = __ballot_sync(t.lanes[{among}], {condition});")
            self.host.append(f"EACH({among}) t.given = {condition}; EACH({among}) t.lanes[{depth + 1}] = ballot(all, t, {among});")

    def shuffle(self, depth: int) -> None:
        to, given, lane = self.target(), self.value(1), f"among(t.lanes[{depth}], t.id, {self.value(0)})"
        self.device.append(f"{to} = __shfl_sync(t.lanes[{depth}], {given}, {lane});")
        self.host.append(f"EACH({depth}) t.given = {given}; EACH({depth}) {to} = all[t.id / 32 * 32 + {lane}].given;")

    def barrier(self, depth: int) -> None:
        self.both(depth, f"cells[t.id] = {self.value(1)};")
        self.device.append("__syncthreads();")
        self.both(depth, f"{self.target()} = cells[{self.chance.choice([self.value(0), 't.id + 1', 't.threads - 1 - t.id']).join('()')} % t.threads];")
        self.device.append("__syncthreads();")

    def branch(self, depth: int) -> None:
        self.both(depth, f"t.goes[{depth}] = {self.condition()};")
        for taken in [f"t.goes[{depth}]", f"!t.goes[{depth}]"][: self.chance.randrange(1, 3)]:
            self.vote(depth, depth, taken)
            self.device.append(f"if ({taken}) {{")
            self.host.append(f"narrow(all, {depth}, [&](Thread &t) {{ return {taken}; }});")
            self.statements(depth + 1, False)
            self.device.append("}")

    def loop(self, depth: int, uniform: bool) -> None:
        turn, end = f"t.turn[{depth}]", f"t.end[{depth}]"
        start, bound, step = ("0", "turns", "1") if uniform else self.chance.choice([("0", f"{self.value(1)} % 5", "1"), ("t.global", "SPAN", "t.total")])
        self.both(depth, f"{turn} = {start}, {end} = {bound};")
        self.vote(depth, depth, f"{turn} < {end}")
        self.device.append(f"while ({turn} < {end}) {{")
        self.host.append(f"while (narrow(all, {depth}, [&](Thread &t) {{ return {turn} < {end}; }})) {{")
        self.both(depth + 1, f"{self.target()} = {self.value(0)} + in[{turn}];")
        if step == "1":  # else a small grid would take many turns
            self.statements(depth + 1, uniform)
        if not uniform and "warps" not in self.features and self.chance.random() < 0.5:
            condition = self.condition()
            self.device.append(f"if ({condition}) break;")
            self.host.append(f"EACH({depth + 1}) if ({condition}) {end} = 0, t.on &= {(2 << depth) - 1};")
            self.assign(depth + 1)
        self.both(depth + 1, f"{turn} += {step};")
        self.vote(depth, depth + 1, f"{turn} < {end}")
        self.device.append("}")
        self.host.append("}")

    def statements(self, depth: int, uniform: bool) -> None:
        kinds = [self.assign, self.assign, self.floats, self.store]
        kinds += [self.atomic] * ("atomics" in self.features) + [self.shuffle] * 2 * ("warps" in self.features)
        kinds += [self.barrier] * 2 * (uniform and "barriers" in self.features)
        if depth < DEEPEST:
            kinds += [self.branch] + [lambda d: self.loop(d, False)] * ("loops" in self.features) + [lambda d: self.loop(d, True)] * uniform
        for _ in range(self.chance.randrange(2, 9 - 2 * depth)):
            self.chance.choice(kinds)(depth)


def main() -> None:
    chance, count = random.Random(int(sys.argv[1])), int(sys.argv[2])
    print('#include "kernels.h"')
    for n in range(count):
        kernel = Kernel(chance, {name for name in ["barriers", "warps", "atomics", "loops", "arrays"] if chance.random() < 0.35})
        kernel.statements(0, True)
        kernel.both(0, "out[t.global] += t.digest();")
        cells = "__shared__ u64 cells[256];" * ("barriers" in kernel.features)
        print(f"__global__ void kernel{n}(PARAMETERS) {{", cells, "Thread t(threadIdx, blockDim, blockIdx.x, gridDim.x);", *kernel.device, "}", sep="\n")
        print(f"void twin{n}(Threads &all, PARAMETERS) {{", "u64 cells[256];", *kernel.host, "}", sep="\n")
    print("int main(int, char **) {")
    for n in range(count):
        for shape in chance.sample(SHAPES, 3):
            print(f"compare({n}, kernel{n}, twin{n}, {chance.choice([1, 3, 9])}, dim3{shape});")
    print("}")


main()
