package clsource

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"goffload/internal/lazy"
)

// ErrComputed says that an #include takes its name from a macro. Expand then needs what clang's -E -dI prints for the source.
var ErrComputed = errors.New("an #include takes its name from a macro")

// Preprocessed is how one build resolves such names.
type Preprocessed struct {
	Text    []byte
	Defined map[string]string // the build's own macros, each as it would follow #define
}

var (
	lineMarker   = lazy.Regexp(`^# (\d+) (".*")`)
	shownInclude = lazy.Regexp(`^#include ("[^"]*"|<[^>]*>) /\* clang -E -dI \*/`)
	identifier   = lazy.Regexp(`[A-Za-z_]\w*`)
)

type place struct {
	file string // resolved
	line int
}

// includes returns the names that each line has included.
func (p *Preprocessed) includes() map[place][]string {
	all, at := map[place][]string{}, place{}
	for text := range strings.Lines(string(p.Text)) {
		if m := lineMarker().FindStringSubmatch(text); m != nil {
			path, _ := strconv.Unquote(m[2]) // a file without a name has no computed include
			at.file, _ = resolve(path)
			at.line, _ = strconv.Atoi(m[1])
			continue
		}
		if m := shownInclude().FindStringSubmatch(text); m != nil && !slices.Contains(all[at], m[1]) {
			all[at] = append(all[at], m[1])
		}
		at.line++
	}
	return all
}

// compute returns the name that an include had, or nothing if its branch was not taken.
func (e *expander) compute(from string, l line, number int) (string, error) {
	if e.computed == nil {
		return "", ErrComputed
	}
	e.deciding = append(e.deciding, identifier().FindAllString(l.operand, -1)...)
	file, err := resolve(from)
	switch names := e.computed[place{file, number}]; len(names) {
	case 0:
		return "", err
	case 1:
		return names[0], err
	default:
		return "", fmt.Errorf("%s:%d: cannot embed #include %s, which names both %s and %s; include each by its name", from, number, l.operand, names[0], names[1])
	}
}

// guards returns text that makes it an error to build with other macros, if those may have chosen other files.
func (e *expander) guards(defined map[string]string) string {
	if e.deciding == nil {
		return ""
	}
	// What a macro is depends on the names in its definitions, and in the conditions around them.
	depends := map[string][]string{}
	for _, f := range e.files {
		var conditions []string
		for _, l := range f.lines {
			switch last := len(conditions) - 1; {
			case strings.HasPrefix(l.directive, "if"):
				conditions = append(conditions, l.operand)
			case strings.HasPrefix(l.directive, "el") && last >= 0:
				conditions[last] += " " + l.operand
			case l.directive == "endif" && last >= 0:
				conditions = conditions[:last]
			case l.directive == "define" || l.directive == "undef":
				name := macroName().FindString(l.operand)
				depends[name] = append(depends[name], identifier().FindAllString(l.operand+" "+strings.Join(conditions, " "), -1)...)
			}
		}
	}
	deciding := map[string]bool{}
	for queue := e.deciding; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !deciding[name] {
			deciding[name], queue = true, slices.Concat(queue, depends[name], identifier().FindAllString(defined[name], -1))
		}
	}
	text := "#pragma clang diagnostic push\n#pragma clang diagnostic error \"-Wmacro-redefined\"\n"
	for _, name := range slices.Sorted(maps.Keys(deciding)) {
		if definition, isGiven := defined[name]; isGiven {
			text += "#define " + definition + " /* it chose a file to embed, so it cannot change at run time */\n"
		} else if !strings.HasPrefix(name, "_") && !strings.HasPrefix(name, "cl_") && !strings.HasPrefix(name, "CL_") && name != "defined" { // the driver's own
			text += fmt.Sprintf("#ifdef %s\n#error \"%[1]s may choose a file to embed, so define it when goffload compiles this source\"\n#endif\n", name)
		}
	}
	return text + "#pragma clang diagnostic pop\n"
}
