package cache

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"goffload/driver/internal/job"
	"goffload/internal/damage"
)

func TestScan(t *testing.T) {
	for text, want := range map[string]scan{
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

func names(includes []include) (all string) {
	for _, in := range includes {
		all += in.name
	}
	return all
}

func TestLeadingIncludes(t *testing.T) {
	for _, c := range []struct{ covered, rest, names string }{
		{"\uFEFF// a\r\n/* b\n */ # include<x/y.h> // c\r\n\n#include \"z\"\n", "// d\nint x;", `<x/y.h>"z"`},
		{"#include <a>\n", "#define X\n#include <b>\n", "<a>"},
		{"", "// runs on \\\n#include <a>\n", ""},
		{"", "// runs on ??/\n#include <a>\n", ""},
		{"", "/* unclosed\n#include <a>\n", ""},
		{"", "#include <a> junk\n", ""},
		{"", "#include <a>", ""},
	} {
		all, _ := leadingIncludes([]byte(c.covered+c.rest), 0)
		if last := slices.Concat([]include{{}}, all)[len(all)]; names(all) != c.names || last.end != len(c.covered) || last.line != strings.Count(c.covered, "\n") {
			t.Errorf("%q: got %v", c.covered+c.rest, all)
		}
	}
}

func TestSourcesShareWhatTheirOwnHeadersBeginWith(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"common.h": "#ifndef C\n#define C\n#include <map>\n#if A\n#else\n#endif\n#include <set>\n#endif // C\n",
		"open.h":   "#ifndef O\n#define O\n#endif\nint x;\n",
		"thin.h":   "// a\n#pragma once\n#include \"common.h\"\nvoid f();\n",
		"other.h":  "#include \"open.h\"\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for source, want := range map[string]string{
		`<a> "thin.h" <b>`: `<a> 13, "common.h" 13, "thin.h"<b> 44, `, `"common.h" "thin.h"`: `"common.h" 20, "thin.h" 38, `,
		`"other.h"`: `"other.h" 19, `, `"stdio.h"`: `"stdio.h" 19, `,
	} {
		if err := os.WriteFile("a.cu", []byte("#include "+strings.ReplaceAll(source, " ", "\n#include ")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, p := range prefixes("a.cu", &job.Parse{}) {
			got += fmt.Sprint(names(p.includes), " ", p.skip, ", ")
		}
		if got != want {
			t.Errorf("%s: got %s", source, got)
		}
	}
}

func FuzzScan(f *testing.F) {
	damage.Fuzz(f, []byte("/* a */\n#include <a.h> // b\r\n#include <b>\n#if __has_include(\"c\") \\\n && X\n"), 2000, func(t *testing.T, text []byte) {
		s := scanText(text)
		if _, ok := followQueries([]string{s.directives}); !ok && !strings.Contains(s.directives, "__has_include") {
			t.Errorf("%q is taken to ask for a header", s.directives)
		}
		all, _ := leadingIncludes(text, 0)
		lines, _ := prefix{includes: all}.text()
		if again, _ := leadingIncludes(lines, 0); names(again) != names(all) || all != nil && text[all[len(all)-1].end-1] != '\n' {
			t.Errorf("got %v, and then %v", all, again)
		}
	})
}
