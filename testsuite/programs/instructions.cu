// PTX instructions, against values worked out from the PTX ISA document.
//
// RUN: %builtin -O0 %s -o %t && %t
// RUN: %builtin -O2 %s -o %t && %t
// RUN: %if cuda %{ %toolkit -O2 --offload-arch=sm_80,cpu %s -o %t && %t %}
#include "check.h"

namespace {

using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;

// The operands are read at run time, so that no compiler folds the instruction.
template <class T> __device__ T opaque(T value) {
  volatile T copy = value;
  return copy;
}

template <class T> __device__ void expect(int *failedLine, int line, T got, T expected) {
  const unsigned char *a = reinterpret_cast<unsigned char *>(&got), *b = reinterpret_cast<unsigned char *>(&expected);
  for (size_t i = 0; i < sizeof(T); i++)
    if (a[i] != b[i]) *failedLine = line;
}

#define h(x) "h"(opaque<u16>(x))
#define r(x) "r"(opaque<u32>(x))
#define l(x) "l"(opaque<u64>(x))
#define f(x) "f"(opaque<float>(x))
#define d(x) "d"(opaque<double>(x))
#define CASE(T, constraint, expected, text, ...)           \
  {                                                        \
    T got;                                                 \
    asm volatile(text : "=" constraint(got) : __VA_ARGS__); \
    expect<T>(failedLine, __LINE__, got, expected);        \
  }
#define H(...) CASE(u16, "h", __VA_ARGS__)
#define R(...) CASE(u32, "r", __VA_ARGS__)
#define L(...) CASE(u64, "l", __VA_ARGS__)
#define F(...) CASE(float, "f", __VA_ARGS__)
#define D(...) CASE(double, "d", __VA_ARGS__)
#define ONE " %0, %1;"
#define TWO " %0, %1, %2;"
#define THREE " %0, %1, %2, %3;"
#define TRUTH(test) "{ .reg .pred p; " test "; selp.u32 %0, 1, 0, p; }"

constexpr float kInfinity = __builtin_inff(), kNaN = __builtin_nanf("");

__global__ void integers(int *failedLine) {
  R(0x80000000, "add.s32" TWO, r(0x7fffffff), r(1))
  R(0x7fffffff, "add.sat.s32" TWO, r(0x7fffffff), r(1))
  R(0x80000000, "sub.sat.s32" TWO, r(-5), r(0x7fffffff))
  H(1, "mul.lo.u16" TWO, h(0xffff), h(0xffff))
  R(0xfffffffe, "mul.hi.u32" TWO, r(-1), r(-1))
  R(0xffffffff, "mul.hi.s32" TWO, r(-1), r(2))
  L(0xfffffffffffffffe, "mul.hi.u64" TWO, l(-1), l(-1))
  L(-6ull, "mul.wide.s32" TWO, r(-2), r(3))
  R(0xfffe0001, "mul.wide.u16" TWO, h(0xffff), h(0xffff))
  L(0x200000004, "mad.wide.u32" THREE, r(0x80000000), r(4), l(4))
  R(-2u, "mul24.lo.s32" TWO, r(0x01ffffff), r(2))
  R(0xfffffe00, "mul24.hi.u32" TWO, r(0xffffff), r(0xffffff))
  R(17, "sad.s32" THREE, r(-3), r(4), r(10))
  R(-2u, "div.s32" TWO, r(-7), r(3))
  R(-1u, "rem.s32" TWO, r(-7), r(3))
  R(0x55555553, "div.u32" TWO, r(-7), r(3))
  R(0x80000000, "div.s32" TWO, r(0x80000000), r(-1))
  R(-4u, "min.s32" TWO, r(-4), r(3))
  R(3, "min.u32" TWO, r(-4), r(3))
  H(5, "abs.s16" ONE, h(-5))
  R(31, "{ .reg .u32 t; add.cc.u32 t, %1, %2; addc.u32 %0, 10, 20; }", r(-1), r(1))
  R(9, "{ .reg .u32 t; sub.cc.u32 t, %1, %2; subc.u32 %0, 20, 10; }", r(0), r(1))
  R(31, "{ .reg .u32 t; sub.cc.u32 t, %1, %2; addc.u32 %0, 10, 20; }", r(1), r(1))
  R(30, "{ .reg .u32 t; sub.cc.u32 t, %1, %2; addc.u32 %0, 10, 20; }", r(0), r(1))
  R(0xffffffff, "{ .reg .u32 t; mad.lo.cc.u32 t, %1, %1, %1; madc.hi.u32 %0, %1, %1, 0; }", r(-1))
  R(0xfffffe01, "mad24.hi.u32" THREE, r(0xffffff), r(0xffffff), r(1))
  R(0x7fffffff, "mad.hi.sat.s32" THREE, r(0x7fffffff), r(0x7fffffff), r(0x7fffffff))
  R(100 + 255 * 2 + 2 * 3 + 1 * 128, "dp4a.u32.u32" THREE, r(0x010002ff), r(0x80070302), r(100))
  R(100 - 2 + 2 * 3 - 128u, "dp4a.s32.s32" THREE, r(0x010002ff), r(0x80070302), r(100))
  R(1 - 7 + 3 * 128, "dp2a.hi.s32.u32" THREE, r(0x0003ffff), r(0x80070302), r(1))
  R(5, "slct.u32.s32" THREE, r(5), r(6), r(0))
  R(6, "slct.u32.f32" THREE, r(5), r(6), f(kNaN))
}

__global__ void video(int *failedLine) {
  R(0xff03ff00, "vadd4.u32.u32.u32.sat" THREE, r(0x8001ff00), r(0x80020100), r(0))
  R(0x00030000, "vadd4.u32.u32.u32" THREE, r(0x8001ff00), r(0x80020100), r(0))
  R(0x8000fffe, "vsub2.s32.s32.s32.sat" THREE, r(0x80010001), r(0x00020003), r(0))
  R(10 + 1 + 254, "vabsdiff4.u32.u32.u32.add" THREE, r(0x000001ff), r(0x00000201), r(10))
  R(0x0002fffe, "vavrg2.s32.s32.s32" THREE, r(0x0001ffff), r(0x0002fffe), r(0))
  R(0x80010102, "vmin4.s32.s32.s32" THREE, r(0x80010203), r(0x7f020102), r(0))
  R(0x01000001, "vset4.u32.u32.gt" THREE, r(0x80010203), r(0x7f020302), r(0))
  R(7 + 10, "vabsdiff.s32.s32.s32.add" THREE, r(-3), r(4), r(10))
  R(0x105, "vshl.u32.u32.u32.clamp.add" THREE, r(1), r(8), r(5))
}

__global__ void bits(int *failedLine) {
  R(0, "shl.b32" TWO, r(1), r(32))
  R(0xffffffff, "shr.s32" TWO, r(0x80000000), r(40))
  L(0, "shr.u64" TWO, l(-1), r(64))
  H(0xf800, "shr.s16" TWO, h(0x8000), r(4))
  R(0xbcdef012, "shf.l.wrap.b32" THREE, r(0x12345678), r(0x9abcdef0), r(40))
  R(0x9abcdef0, "shf.r.clamp.b32" THREE, r(0x12345678), r(0x9abcdef0), r(40))
  R(33, "popc.b64" ONE, l(0x1ffffffff))
  R(32, "clz.b32" ONE, r(0))
  R(23, "clz.b64" ONE, l(1ull << 40))
  R(0x1e6a2c48, "brev.b32" ONE, r(0x12345678))
  R(2, "bfind.s32" ONE, r(-5))
  R(0xffffffff, "bfind.u32" ONE, r(0))
  R(27, "bfind.shiftamt.u32" ONE, r(16))
  R(0x56, "bfe.u32" THREE, r(0x12345678), r(8), r(8))
  R(0xfffffff8, "bfe.s32" THREE, r(0x12345678), r(0), r(4))
  R(0xfffffff9, "bfe.s32" THREE, r(0x92345678), r(28), r(8))
  R(0x1234ab78, "bfi.b32 %0, %1, %2, 8, 8;", r(0xffab), r(0x12345678))
  R(0xff881155, "prmt.b32" THREE, r(0x44332211), r(0x88776655), r(0xf704))
  R(0x55443322, "prmt.b32.f4e" THREE, r(0x44332211), r(0x88776655), r(1))
  R(0x77881122, "prmt.b32.b4e" THREE, r(0x44332211), r(0x88776655), r(1))
  R(0x33333333, "prmt.b32.rc8" THREE, r(0x44332211), r(0x88776655), r(2))
  R(0x44333333, "prmt.b32.ecl" THREE, r(0x44332211), r(0x88776655), r(2))
  R(0x22222211, "prmt.b32.ecr" THREE, r(0x44332211), r(0x88776655), r(1))
  R(0x44334433, "prmt.b32.rc16" THREE, r(0x44332211), r(0x88776655), r(1))
  R(5, "fns.b32" THREE, r(0xaaaaaaaa), r(2), r(2))
  R(1, "fns.b32" THREE, r(0xaaaaaaaa), r(3), r(-2))
  R(0xffffffff, "fns.b32" THREE, r(0xaaaaaaaa), r(2), r(0))
  R(0xca, "lop3.b32 %0, %1, %2, %3, 0xca;", r(0xf0), r(0xcc), r(0xaa))
  L(0x0000000200000001, "mov.b64 %0, {%1, %2};", r(1), r(2))
  H(0x1234, "{ .reg .b16 low; mov.b32 {low, %0}, %1; }", r(0x12345678))
}

__global__ void floats(int *failedLine) {
  F(1, "add.rn.f32" TWO, f(1), f(0x1p-30f))
  F(0x1.000002p0f, "add.rp.f32" TWO, f(1), f(0x1p-30f))
  F(0x1.fffffep-1f, "sub.rz.f32" TWO, f(1), f(0x1p-30f))
  D(0x1.5555555555556p-2, "div.rp.f64" TWO, d(1), d(3))
  F(0x1.6a09e8p0f, "sqrt.rp.f32" ONE, f(2))
  F(0x1p-24f, "fma.rn.f32" THREE, f(0x1.001p0f), f(0x1.001p0f), f(-0x1.002p0f))
  F(-0x1.000002p0f, "fma.rm.f32" THREE, f(-1), f(1), f(-0x1p-40f))
  F(0x1p-130f, "mul.rn.f32" TWO, f(0x1p-120f), f(0x1p-10f))
  F(-0.f, "mul.rn.ftz.f32" TWO, f(-0x1p-120f), f(0x1p-10f))
  F(1, "add.sat.f32" TWO, f(0.75f), f(0.75f))
  F(0, "add.sat.f32" TWO, f(kNaN), f(0.75f))
  F(2, "min.f32" TWO, f(kNaN), f(2))
  F(-0.f, "min.f32" TWO, f(0.f), f(-0.f))
  D(0., "max.f64" TWO, d(-0.), d(0.))
  F(-3, "copysign.f32" TWO, f(-1), f(3))
  F(8, "ex2.approx.f32" ONE, f(3))
  R(1, TRUTH("testp.infinite.f32 p, %1"), f(-kInfinity))
  R(0, TRUTH("setp.ne.f32 p, %1, %1"), f(kNaN))
  R(1, TRUTH("setp.neu.f32 p, %1, %1"), f(kNaN))
  R(1, TRUTH("setp.ltu.f32 p, %1, %2"), f(kNaN), f(0))
  R(0, TRUTH("setp.lo.u32 p, %1, %2"), r(-1), r(0))
  R(1, TRUTH(".reg .pred q; setp.eq.u32 q, %1, 0; setp.gt.and.s32 q|p, %1, %2, !q"), r(1), r(2))
  F(1, "set.lt.f32.s32" TWO, r(-1), r(0))
  R(0xffffffff, "set.ge.u32.f32" TWO, f(1), f(1))
  R(7, "{ .reg .pred p; setp.eq.u32 p, %1, 1; mov.u32 %0, 7; @!p mov.u32 %0, 8; }", r(1))
}

__global__ void conversions(int *failedLine) {
  R(0, "{ .reg .f64 x; .reg .b32 low; cvt.rm.f64.u64 x, %1; mov.b64 {low, %0}, x; }", l(0))
  R(2, "cvt.rni.s32.f32" ONE, f(2.5f))
  R(-3u, "cvt.rmi.s32.f32" ONE, f(-2.1f))
  R(3, "cvt.rpi.u32.f64" ONE, d(2.1))
  R(0x7fffffff, "cvt.rzi.s32.f32" ONE, f(3e9f))
  R(0x7fffffff, "cvt.rzi.s32.f32" ONE, f(0x1p31f))
  R(0x80000001, "cvt.rzi.s32.f64" ONE, d(-2147483647.9))
  R(0x80000000, "cvt.rzi.s32.f64" ONE, d(-2147483648.9))
  R(0xfffffffe, "cvt.rzi.u32.f64" ONE, d(4294967294.9))
  R(-2u, "cvt.rzi.s32.f16" ONE, h(0xc180)) // -2.75
  R(0x80000000, "cvt.rzi.s32.f16" ONE, h(0xfc00)) // minus infinity
  R(0, "cvt.rzi.u32.f32" ONE, f(-0.5f))
  R(0, "cvt.rzi.u32.f32" ONE, f(-5))
  R(0, "cvt.rzi.s32.f32" ONE, f(kNaN))
  L(0xffffffffffffffff, "cvt.rzi.u64.f32" ONE, f(kInfinity))
  F(0x1p32f, "cvt.rn.f32.u32" ONE, r(-1))
  F(0x1.fffffep31f, "cvt.rz.f32.u32" ONE, r(-1))
  D(0x1.fffffffffffffp63, "cvt.rm.f64.u64" ONE, l(-1))
  F(0x1.000002p0f, "cvt.rp.f32.f64" ONE, d(1.00000001))
  F(-2, "cvt.rzi.f32.f32" ONE, f(-2.9f))
  F(1, "cvt.sat.f32.f32" ONE, f(7))
  L(-128ull, "cvt.s64.s8" ONE, r(0x180))
  R(255, "cvt.sat.u8.s32" ONE, r(300))
  H(0x8000, "cvt.sat.s16.s32" ONE, r(-40000))
  R(0x7ffffffe, "cvt.pack.sat.s16.s32" TWO, r(40000), r(-2))
  R(0x345678f0, "cvt.pack.sat.u4.s32.b32" THREE, r(99), r(-2), r(0x12345678))
}

// As halves, 0x3c00 is 1 and 0x1000 is half of its last place. As bfloat16, 0x3f80 and 0x3b80 are.
__global__ void halves(int *failedLine) {
  H(0x3c00, "add.f16" TWO, h(0x3c00), h(0x1000))
  H(0x3c02, "add.f16" TWO, h(0x3c01), h(0x1000))
  H(0x7c00, "add.f16" TWO, h(0x7bff), h(0x4c00))
  H(0x3c00, "add.sat.f16" TWO, h(0x3c00), h(0x3c00))
  H(0x0200, "mul.f16" TWO, h(0x0400), h(0x3800))
  H(0x8000, "mul.ftz.f16" TWO, h(0x8400), h(0x3800))
  H(0x0010, "fma.rn.f16" THREE, h(0x3c01), h(0x3c01), h(0xbc02))
  R(0x4200c000, "sub.f16x2" TWO, r(0x4400bc00), r(0x3c003c00))
  R(0xbc000000, "neg.f16x2" ONE, r(0x3c008000))
  R(1, TRUTH("setp.ltu.f16 p, %1, %2"), h(0x7e00), h(0))
  R(0x3c000000, "set.gt.f16x2.f16x2" TWO, r(0x40003c00), r(0x3c004000))
  H(0x3555, "cvt.rn.f16.f32" ONE, f(1.f / 3))
  H(0x3556, "cvt.rp.f16.f64" ONE, d(1. / 3))
  H(0x7bff, "cvt.rz.f16.f32" ONE, f(1e9f))
  H(0x0001, "cvt.rn.f16.f32" ONE, f(0x1.01p-25f))
  H(0x6801, "cvt.rp.f16.s32" ONE, r(2049))
  F(0x1p-24f, "cvt.f32.f16" ONE, h(1))
  R(-2u, "cvt.rni.s32.f16" ONE, h(0xc100))
#if __CUDA_ARCH__ >= 800
  H(0x3f82, "fma.rn.bf16" THREE, h(0x3f81), h(0x3f80), h(0x3b80))
  H(0x3f81, "fma.rn.bf16" THREE, h(0x3fc1), h(0x3f2a), h(0x3b80))
  R(0x00004080, "fma.rn.relu.bf16x2" THREE, r(0xc0004000), r(0x40004000), r(0))
  R(0x3f804000, "cvt.rn.bf16x2.f32" TWO, f(1), f(2))
  R(0x3c004000, "cvt.rn.f16x2.f32" TWO, f(1), f(2))
  H(0x3eaa, "cvt.rz.bf16.f32" ONE, f(1.f / 3))
  H(0x4000, "max.f16" TWO, h(0x7e00), h(0x4000))
  H(0x7fff, "max.NaN.bf16" TWO, h(0x7fc0), h(0x4000))
#endif
}

__device__ u32 words[4] __attribute__((aligned(16))) = {1, 2, 3, 4};

__global__ void memory(int *failedLine) {
  __shared__ u32 shared[4] __attribute__((aligned(16)));
  u32 local[4];
  R(4, "{ .reg .b32 a, b, c; ld.v4.u32 {a, b, c, %0}, [%1]; }", l(u64(words)))
  R(0xffffff80, "{ st.u8 [%1], %2; ld.s8 %0, [%1]; }", l(u64(local)), r(0x180))
  R(0x40003c00, "{ .reg .b32 a; st.u32 [%1], %2; atom.add.noftz.f16x2 a, [%1], %3; ld.u32 %0, [%1]; }", l(u64(shared)), r(0x3c000000), r(0x3c003c00))
  R(1, TRUTH("isspacep.shared p, %1"), l(u64(shared)))
  R(1, TRUTH("isspacep.local p, %1"), l(u64(local)))
  R(1, TRUTH("isspacep.global p, %1"), l(u64(words)))
  R(0, TRUTH("isspacep.global p, %1"), l(u64(shared)))
  R(1, TRUTH(".reg .b32 size; mov.u32 size, %%total_smem_size; setp.ge.u32 p, size, %1"), r(u32(sizeof shared)))
#if __CUDA_ARCH__ >= 800
  R(2, "{ .reg .b64 s, g; .reg .b32 a, b, c; cvta.to.shared.u64 s, %1; cvta.to.global.u64 g, %2;"
       "cp.async.ca.shared.global [s], [g], 16, 8; cp.async.wait_all; ld.shared.v4.u32 {a, b, c, %0}, [s]; add.u32 %0, %0, b; }",
    l(u64(shared)), l(u64(words)))
#endif
}

void run(void (*kernel)(int *)) {
  Array<int> failedLine(1);
  kernel<<<1, 1>>>(failedLine);
  FINISH();
  check(failedLine[0] == 0, "the case on this line", __FILE__, failedLine[0]);
}

TEST(integer_instructions) { run(integers); }
TEST(video_instructions) { run(video); }
TEST(half_instructions) { run(halves); }
TEST(memory_instructions) { run(memory); }
TEST(bit_instructions) { run(bits); }
TEST(float_instructions) { run(floats); }
TEST(conversion_instructions) { run(conversions); }

} // namespace
