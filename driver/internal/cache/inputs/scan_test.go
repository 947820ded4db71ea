package inputs

import (
	"slices"
	"strings"
	"testing"

	"goffload/internal/damage"
)

func TestScan(t *testing.T) {
	for text, want := range map[string]Scan{
		"#include <a/b.h>\n# include \"c d.h\"\nint x = a<b>c;": {names: []string{"a/b.h", "c d.h"}},
		"#if 1 < 2 && \\\r\n  HAS(<x>)\n":                       {names: []string{"x"}},
		"#if /* a\n */ HAS(<x\\\ny>)\n":                         {names: []string{"xy"}},
		"// # /* a\n#include <b>\n// */":                        {names: []string{"b"}},
		"asm(\".include\\t\\\"a\\\"\");":                        {volatile: true},
		"x.includes(y);":                                        {},
		"char a[] = {\n# embed DATA\n};":                        {volatile: true},
		"puts(__DATE__);":                                       {volatile: true},
	} {
		if got := scanText([]byte(text)); got.volatile != want.volatile || !slices.Equal(got.names, want.names) {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

func TestQueries(t *testing.T) {
	const wrapper = "#define HAS(x) __has_include(x)\n"
	for text, want := range map[string]bool{
		"#if defined(__has_include) && __has_include(<a>) // __has_include\n": true,
		"#ifndef __has_include\n#define __has_include(x) 0\n#endif\n":         true,
		wrapper + "#define errno (*e())\n#if HAS(<errno.h>) || HAS(\"a\")\n":  true,
		"#if __has_include(NAME)\n":                                           false,
		"#define HAS(x) __has_include(#x)\n":                                  false,
		"#define HAS(x) __has_include(<x.h>)\n":                               false,
		wrapper + "#define OTHER(y) HAS(y)\n#if 0\n#elif OTHER(STR(a.h))\n":   false,
		wrapper + "#define DIR lib/v2\n#if HAS(<DIR/a.h>)\n":                  false,
		"#define ASK __has_include\n#if ASK(NAME)\n":                          false,
		"#define APPLY(f) f(NAME)\n" + wrapper + "#if APPLY(HAS)\n":           false,
	} {
		if _, got := followQueries([]string{scanText([]byte(text)).directives}); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
	if _, ok := followQueries([]string{scanText(definitionsIn([]string{"-D", "HAS(x)=__has_include(<x>)"})).directives}); ok {
		t.Error("a macro of the command line was passed over")
	}
}

func FuzzScan(f *testing.F) {
	damage.Fuzz(f, []byte("/* a */\n#include <a.h> // b\r\n#include <b>\n#if __has_include(\"c\") \\\n && X\n"), 2000, func(t *testing.T, text []byte) {
		s := scanText(text)
		if _, ok := followQueries([]string{s.directives}); !ok && !strings.Contains(s.directives, "__has_include") {
			t.Errorf("%q is taken to ask for a header", s.directives)
		}
	})
}
