package pch

import (
	"slices"
	"strings"
	"testing"

	"goffload/internal/damage"
)

var qualifiers = strings.NewReplacer(
	"DEVICE", "__attribute__((device))", "HOST", "__attribute__((host))", "CONSTANT", "__attribute__((constant))", "GLOBAL", "__attribute__((global))")

func fits(cuda, device bool, path, text string) bool {
	p := Pass{CUDA: cuda, Device: device, OwnDir: "/own", LibraryDirs: []string{"/c++"}, SystemDirs: []string{"/usr"}}
	return p.Check([]byte("# 1 \"main\"\n# 1 \""+path+"\" 1 3\n"+qualifiers.Replace(text)+"\n# 2 \"main\" 2\n")) == nil
}

func TestCheck(t *testing.T) {
	// Each letter is a pass that allows the text: CUDA's device and host passes, and OpenMP's.
	for _, c := range []struct{ text, inLibrary, elsewhere string }{
		{"struct A { int a[2][3]; int f() const; };", "dho", "dho"},
		{"#pragma GCC visibility push(default)\n#pragma unroll 4\n#pragma GCC visibility pop", "dho", "dho"},
		{"#pragma GCC visibility push(default)", "", ""},
		{"#pragma pack(pop)\n#pragma pack(push, 1)", "", ""},
		{"#pragma clang fp eval_method(double)", "", ""},
		{"#pragma never heard of", "", ""},
		{`int a __attribute__((section("a")));`, "", ""},
		{probeWord + ` "N" ` + unpoppedWord, "dho", "dho"},
		{probeWord + ` "N" 1`, "", ""},

		{"inline int f(int *a) { return a[0] < 1; }", "dho", "dh"},
		{"template <int N = 1> DEVICE A<(N > 1)> operator()(int) const { return 1; }", "dho", "dh"},
		{"HOST DEVICE inline int f(int *a) { int b[2]; return a[a[0]] < std::size_t(1); }", "dho", "dh"},
		{"constexpr int f() { return 1; } struct A { constexpr A() : a{f()} {} int a; };", "dho", "dh"},
		{"constexpr int f() { throw 1; }", "dho", ""},
		{"template <class T> HOST DEVICE T f() { throw 1; }", "dho", "dh"},
		{"template <class T> HOST DEVICE auto f() { throw 1; }", "dho", ""},
		{"HOST DEVICE int f(int n) { int a[n]; }", "dho", ""},
		{"int g(); namespace n { struct A { HOST DEVICE int f() { return g(); } }; }", "dho", "h"},
		{"DEVICE int g() {} HOST DEVICE int f() { return g(); }", "dho", "d"},
		{"struct V { V(); }; HOST DEVICE void f() { V v; }", "dho", "h"},
		{"struct V {}; V operator+(V a, V b); HOST DEVICE void f(V v) { v + v; }", "dho", "h"},
		{"int n; HOST DEVICE int f() { return n; }", "dho", "h"},
		{"HOST DEVICE void f() { std::string s; }", "dho", "h"},
		{"int g(); DEVICE void f() { [] { g(); }(); }", "dho", "h"},
		{"int g(); void f() { [] { g(); }(); }", "dho", "dh"},
		{"void f() { k<<<1, 1>>>([] {}); }", "dho", ""},
		{"constexpr int n = f();", "dho", "dho"},
		{"auto f = [&] { return 1; };", "dho", ""},
		{"GLOBAL void k(int);", "dho", "dho"},

		{"DEVICE A<sizeof(int) >= 1> f() { static CONSTANT int a; }", "dho", "dh"},
		{"HOST DEVICE void f() { static CONSTANT int a; }", "ho", ""},
		{"static CONSTANT int a[2]; DEVICE int f() { return a[0]; }", "ho", "dh"},
		{"static CONSTANT int a[2]; void *f() { return a; }", "ho", "h"},
		{"static CONSTANT int a, b; void *p = &b;", "ho", "ho"},
		{"inline DEVICE int a = 1; void *p = &a;", "o", "o"},
		{"static DEVICE int (*f)(int); void *p = &f;", "ho", "ho"},
		{"static DEVICE const char *name; void *p = &name;", "ho", "ho"},
		{"static DEVICE constexpr A<1, 2> a{}; auto p = &a;", "dho", "dho"},
	} {
		for path, want := range map[string]string{"/c++/a": c.inLibrary, "/usr/stdio.h": c.inLibrary, "/usr/boost/a.hpp": c.elsewhere, "/a.h": c.elsewhere} {
			got := ""
			for i, fit := range []bool{fits(true, true, path, c.text), fits(true, false, path, c.text), fits(false, true, path, c.text)} {
				if fit {
					got += "dho"[i : i+1]
				}
			}
			if got != want {
				t.Errorf("%q in %s: allowed for %q, want %q", c.text, path, got, want)
			}
		}
	}
}

func TestPushed(t *testing.T) {
	names, ok := Pushed(`#pragma push_macro("a")` + "\n" + `#define P _Pragma("push_macro(\"b\")") // for clang, push_macro is fine`)
	if !ok || !slices.Equal(names, []string{"a", "b"}) {
		t.Errorf("got %q, %v", names, ok)
	}
	for _, text := range []string{"#define P(x) PRAGMA(push_macro(#x))", "#pragma clang  deprecated(A)"} {
		if _, ok := Pushed(text); ok {
			t.Errorf("%q is allowed", text)
		}
	}
}

func FuzzCheck(f *testing.F) {
	seed := "# 1 \"/a.h\" 1\n#pragma pack(push)\ntemplate <class T> DEVICE T operator<(T a[1]) { return [&](int) {}; }\nCONSTANT int (*p)();\n"
	damage.Fuzz(f, []byte(seed), 2000, func(t *testing.T, text []byte) {
		if fits(true, true, "/a.h", string(text)+"\n#pragma unknown") {
			t.Error("an unknown pragma is allowed")
		}
		fits(true, true, "/a.h", strings.ReplaceAll(string(text), "#pragma", ""))
	})
}
