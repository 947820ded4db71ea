"""usage: sequences.py SEED COUNT

Prints a C program with COUNT random sequences of OpenMP's data operations. After each
operation it prints the host's data and what is present. The program is valid: a section is
new or lies inside a mapped one, and device memory is written before it is read.
"""

import random
import sys

SIZE = 8
# Two arrays, a pointer's target, and the target of a pointer in a structure.
OBJECTS = ["a", "b", "p", "s.p"]


class Sequence:
    def __init__(self, dice: random.Random) -> None:
        self.dice = dice
        self.lines: list[str] = []
        # Each object has one outermost section; the counts say when it is mapped.
        self.extent = {name: self.within(0, SIZE) for name in OBJECTS}
        self.counts = {name: {"dynamic": 0, "hold": 0} for name in OBJECTS}

    def within(self, start: int, length: int) -> tuple[int, int]:
        first = self.dice.randrange(start, start + length)
        return first, self.dice.randint(1, start + length - first)

    def mapped(self, name: str) -> bool:
        return any(self.counts[name].values())

    def section(self, name: str, whole: bool) -> tuple[str, int, int]:
        first, length = self.extent[name] if whole else self.within(*self.extent[name])
        return f"{name}[{first}:{length}]", first, length

    def modifiers(self, name: str) -> str:
        choices = ["always", "close"] + ["present"] * self.mapped(name)
        return "".join(f"{m}, " for m in choices if self.dice.random() < 0.25)

    def kind(self, name: str, *when_mapped: str) -> str:
        return self.dice.choice(["to", "tofrom", *when_mapped] if self.mapped(name) else ["to", "tofrom"])

    def pragma(self, text: str) -> None:
        self.lines.append(f"#pragma omp target {text}")

    def enter(self, name: str, _depth: int) -> None:
        kind = self.kind(name, "alloc").replace("tofrom", "to")
        self.pragma(f"enter data map({self.modifiers(name)}{kind}: {self.section(name, not self.mapped(name))[0]})")
        self.counts[name]["dynamic"] += 1

    def leave(self, name: str, _depth: int) -> None:
        kind = self.dice.choice(["from", "from", "release", "delete"])
        self.pragma(f"exit data map({self.modifiers(name)}{kind}: {self.section(name, False)[0]})")
        self.counts[name]["dynamic"] = 0 if kind == "delete" else max(0, self.counts[name]["dynamic"] - 1)

    def update(self, name: str, _depth: int) -> None:
        self.pragma(f"update {self.dice.choice(['to', 'from'])}({self.section(name, False)[0]})")

    def write(self, name: str, _depth: int) -> None:
        self.lines.append(f"{name}[{self.within(*self.extent[name])[0]}] = {self.dice.randrange(1000)};")

    def region(self, name: str, _depth: int) -> None:
        text, first, length = self.section(name, self.dice.random() < 0.5)
        self.pragma(f"map({self.modifiers(name)}{self.kind(name, 'from', 'alloc')}: {text}) map(tofrom: seen)")
        self.lines.append(f"for (int i = {first}; i < {first + length}; i++) seen = 31 * seen + ({name}[i] = 3 * {name}[i] + i);")

    def data(self, name: str, depth: int) -> None:
        count = self.dice.choice(["dynamic", "hold"])
        modifiers = "ompx_hold, " * (count == "hold") + self.dice.choice(["", "always, "])
        self.pragma(f"data map({modifiers}{self.kind(name, 'from')}: {self.section(name, True)[0]})")
        self.counts[name][count] += 1
        self.lines.append("{")
        self.run(self.dice.randint(1, 5), depth + 1)
        self.lines.append("}")
        self.counts[name][count] = max(0, self.counts[name][count] - 1)

    def run(self, steps: int, depth: int) -> None:
        for _ in range(steps):
            operations = [self.enter, self.leave, self.update, self.write, self.region] + [self.data] * (depth < 2)
            self.dice.choice(operations)(self.dice.choice(OBJECTS), depth)
            self.lines += [f"show({name} + {first}, {length}, seen);" for name, (first, length) in self.extent.items()]
            self.lines.append('puts("");')


def main() -> None:
    dice, count = random.Random(int(sys.argv[1])), int(sys.argv[2])
    print("#include <omp.h>\n#include <stdio.h>")
    print("static void show(unsigned *at, int length, unsigned seen) {")
    print('  printf(" %u %d:", seen, omp_target_is_present(at, 0));')
    print('  while (length--) printf(" %u", *at++);\n}')
    for n in range(count):
        sequence = Sequence(dice)
        sequence.run(16, 0)
        print(f"static void sequence{n}(void) {{")
        print(f"static unsigned a[{SIZE}] = {{{n}}}, b[{SIZE}], c[{SIZE}], d[{SIZE}];\nunsigned *p = c, seen = 0;")
        print("static struct { unsigned *p; } s = {d};\n#pragma omp target enter data map(to: s)")
        print("\n".join(sequence.lines), "\n}")
    print("int main(void) {", *(f"sequence{n}();" for n in range(count)), "}")


main()
