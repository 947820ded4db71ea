package preamble

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"goffload/driver/internal/job"
	"goffload/internal/damage"
)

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

func FuzzLeadingIncludes(f *testing.F) {
	damage.Fuzz(f, []byte("/* a */\n#include <a.h> // b\r\n#include \"b\"\n#if X\n"), 2000, func(t *testing.T, text []byte) {
		all, _ := leadingIncludes(text, 0)
		lines, _ := prefix{includes: all}.text()
		if again, _ := leadingIncludes(lines, 0); names(again) != names(all) || all != nil && text[all[len(all)-1].end-1] != '\n' {
			t.Errorf("got %v, and then %v", all, again)
		}
	})
}
