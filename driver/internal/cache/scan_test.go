package cache

import (
	"bytes"
	"slices"
	"testing"

	"goffload/internal/damage"
)

func TestScan(t *testing.T) {
	for text, want := range map[string]scan{
		"#include <a/b.h>\n# include \"c d.h\"\nint x = a<b>c;": {names: []string{"a/b.h", "c d.h"}},
		"#if 1 < 2 && \\\r\n  HAS(<x>)\n":                       {names: []string{"x"}},
		"#define HAS(x) __has_include(x)\n":                     {},
		"#if defined(__has_include)\n":                          {},
		"#if __has_include(NAME)\n":                             {volatile: true},
		"#define HAS(x) __has_include(#x)\n":                    {volatile: true},
		"char a[] = {\n# embed DATA\n};":                        {volatile: true},
		"puts(__DATE__);":                                       {volatile: true},
	} {
		if got := scanText([]byte(text)); got.volatile != want.volatile || !slices.Equal(got.names, want.names) {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

func notMine(name string) bool { return name != "mine.h" }

func TestLeadingIncludes(t *testing.T) {
	for _, c := range []struct{ covered, rest, lines string }{
		{"\uFEFF// a\r\n/* b\n */ # include<x/y.h> // c\r\n\n#include <z>\n", "// d\nint x;", "#include <x/y.h>\n#include <z>\n"},
		{"#include <a>\n", "#include <mine.h>\n#include <b>\n", "#include <a>\n"},
		{"#include <a>\n", "#define X\n#include <b>\n", "#include <a>\n"},
		{"", "// runs on \\\n#include <a>\n", ""},
		{"", "// runs on ??/\n#include <a>\n", ""},
		{"", "/* unclosed\n#include <a>\n", ""},
		{"", "#include <a> junk\n", ""},
		{"", "#include <a>", ""},
	} {
		if lines, end := leadingIncludes([]byte(c.covered+c.rest), notMine); string(lines) != c.lines || end != len(c.covered) {
			t.Errorf("%q: got %q up to %d", c.covered+c.rest, lines, end)
		}
	}
}

func FuzzScan(f *testing.F) {
	damage.Fuzz(f, []byte("/* a */\n#include <a.h> // b\r\n#include <b>\n#if __has_include(\"c\") \\\n && X\n"), 2000, func(t *testing.T, text []byte) {
		for _, name := range scanText(text).names {
			if !bytes.Contains(text, []byte(name)) {
				t.Errorf("%q is not in the text", name)
			}
		}
		lines, end := leadingIncludes(text, notMine)
		if again, _ := leadingIncludes(lines, notMine); !bytes.Equal(again, lines) || end > 0 && text[end-1] != '\n' {
			t.Errorf("got %q up to %d, and then %q", lines, end, again)
		}
	})
}
