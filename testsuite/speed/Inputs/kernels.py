"""Prints a CUDA program of random kernels without races, whose branches, loops and indices
mostly grow by a stride from thread to thread, and often wrap within a warp.

usage: kernels.py SEED COUNT
"""

import random
import sys

rng = random.Random(int(sys.argv[1]))
VARIABLES = ["a", "b", "c"]
MEETINGS = ["share", "share", "share", "loop", "loop", "all or none", "either", "leave"]
EDGES = [0, 1, 2, 3, 5, 17, 31, 64, 100, 255, 0x7FF0, 0xFFF0, 0x7FFFFFF0, 0x80000000, 0xFFFFFFF0]


def atom() -> str:
    return rng.choice([*VARIABLES, "t", "t", "threadIdx.y", "g", "n", "m", f"{rng.choice(EDGES)}u"])


def value() -> str:
    forms = ["{0}", "{0} + {1}", "{0} - {1}", "{0} * {2}u + {1}", "({0} << {2}) + {1}", "(u32)(short)({0} + {1})", "(u32)(unsigned char){0}", "{0} | {2}"]
    return "(" + rng.choice(forms).format(atom(), atom(), rng.randrange(1, 9)) + ")"


def condition() -> str:
    cast = rng.choice(["", "(int)", "(long)(int)", "(unsigned long)"])
    test = f"{cast}{value()} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {cast}{value()}"
    return test if rng.random() < 0.8 else f"({test}) {rng.choice(['&&', '||', '!='])} ({condition()})"


def statements(depth: int, together: bool) -> str:
    return " ".join(statement(depth, together) for _ in range(rng.randint(1, 3)))


def statement(depth: int, together: bool) -> str:
    kinds = ["assign", "step", "store", "load"] + ["if", "if", "walk", "stride"] * (depth > 0) + MEETINGS * (together and depth > 0)
    match rng.choice(kinds):
        case "assign":
            return f"{rng.choice(VARIABLES)} = {value()};"
        case "step":
            return f"{rng.choice(VARIABLES)} += {rng.choice(['1', 'n', 'm', 'threadIdx.y'])};"
        case "store":  # "same" is "out" under another name
            return f"out[g] = same[g] * 3 + {value()};"
        case "load":
            return f"sum += in[g + {rng.randrange(9)}];"
        case "if":
            return f"if ({condition()}) {{ {statements(depth - 1, False)} }} else {{ {statements(depth - 1, False) if rng.random() < 0.4 else ''} }}"
        case "walk":
            return f"for (u32 k = g; k < n * 9; k += {rng.choice(['n', '200'])}) {{ sum += in[k]; {statement(0, False)} }}"
        case "stride":  # with a second counter that may wrap
            step = f"k += gridDim.x * all, {rng.choice(VARIABLES)} += {rng.choice(['m', 'n', '1', 't', 'blockIdx.x'])}"
            return f"for ({rng.choice(['int', 'size_t'])} k = g; k < n * 90; {step}) {{ sum = sum * 3 + in[k]; {statement(rng.randrange(depth), False)} }}"
        case "share":
            return f"s[own] = {value()} + sum; __syncthreads(); if ({condition()}) sum += s[own + {rng.randrange(4)}]; __syncthreads();"
        case "all or none":
            return f"if ({rng.choice(['m & 64', 'blockIdx.x % 2'])}) {{ {statements(depth - 1, True)} }}"
        case "either":  # one barrier, in two places
            return f"if ({condition()}) {{ {statement(0, False)} __syncthreads(); }} else {{ __syncthreads(); {statement(0, False)} }}"
        case "leave":
            return f"if ({condition()}) {{ out[g] += a; return; }}"
    return loop(depth)


def loop(depth: int) -> str:
    """All threads go round it together, with counters that may wrap."""
    step = f"{rng.choice(VARIABLES)} += {rng.choice(['k', 'm', 't', 'threadIdx.y * m', 'b', 'b * 3'])};"
    return f"for (u32 k = n; k; k /= 4) {{ a += k; {statements(depth - 1, True)} {step} {rng.choice(['', '__syncthreads();', '__syncthreads();'])} }}"


print("#include <stdio.h>\ntypedef unsigned u32;")
count = int(sys.argv[2])
for i in range(count):
    print(f"""__global__ void k{i}(u32 *out, const u32 *same, const u32 *in, u32 n, u32 m) {{
  __shared__ u32 s[260];
  u32 t = threadIdx.x, own = threadIdx.y * blockDim.x + t, all = blockDim.x * blockDim.y, g = blockIdx.x * all + own;
  u32 a = t, b = n, c = g + m, sum = 0;
  {"s[own] = 0; if (own == 0) s[all] = s[all + 1] = s[all + 2] = 0; " + (statements(3, True) if i % 4 == 1 else loop(2)) if i % 2 else statements(3, False)}
  out[g] += sum + a + 3 * b + 5 * c;
}}""")
print(f"void (*const kernels[])(u32 *, const u32 *, const u32 *, u32, u32) = {{{', '.join(f'k{i}' for i in range(count))}}};")
print("""int main() {
  u32 *in, *out;
  cudaMallocManaged(&in, 4 * 12000), cudaMallocManaged(&out, 4 * 800);
  for (u32 i = 0; i < 12000; i++) in[i] = i * 2654435761u;
  const struct { dim3 grid, block; } shapes[] = {{3, 256}, {3, {37, 3}}, {3, {16, 16}}, {3, 1}, {21, 37}, {199, 4}, {601, 1}};
  const u32 limits[] = {7, 0x7fffffc0, 0xffffffc0, 0x7fc0};
  for (auto kernel : kernels) {
    u32 digest = 0;
    for (auto shape : shapes)
      for (u32 m : limits) {
        for (u32 i = 0; i < 800; i++) out[i] = i;
        kernel<<<shape.grid, shape.block>>>(out, out, in, 70 + m % 50, m);
        if (cudaDeviceSynchronize()) return 1;
        for (u32 i = 0; i < 800; i++) digest = digest * 31 + out[i];
      }
    printf("%08x\\n", digest);
  }
}""")
