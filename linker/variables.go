package linker

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"goffload/internal/lazy"
)

// Marks by which goffload/dialect.h says what clang has no attribute for.
const (
	managedSection  = "goffload.managed"
	aliasSection    = "goffload.alias"
	constantSection = "goffload.constant"
)

// ManagedPrefix begins the name of a managed variable's shadow in a host pass.
const ManagedPrefix = "__goffload_managed_"

var (
	variable        = lazy.Regexp(`^(@\S+) = (?:\w+ )*addrspace\((\d)\) (?:externally_initialized )?(constant|global) `)
	constantAddress = lazy.Regexp(`(addrspacecast \()?ptr addrspace\(4\) (@[^\s,)]+)( to ptr\))?`)
)

// PlaceVariables puts the variables of an NVPTX module, in textual IR, where nvcc does. Only those that
// say __constant__ use up constant memory. Other modules have to agree on that, so it waits for the whole.
func PlaceVariables(module []byte, whole bool) []byte {
	has := func(text string) bool { return bytes.Contains(module, []byte(text)) }
	needed := has(managedSection) || has(aliasSection) || has(constantSection) || whole && has("addrspace(4) ")
	if !needed || !isForNVIDIA(module) {
		return module
	}
	lines := strings.SplitAfter(string(module), "\n")
	markConstants(lines)
	var properties []string
	moved := map[string]int{} // the line of each
	for i, line := range lines {
		if line == "" || line[0] != '@' {
			continue
		}
		switch m := variable().FindStringSubmatch(line); {
		case strings.Contains(line, sectionClause(aliasSection)): // no code reads it, and PTX cannot say its value
			lines[i] = ""
		case m == nil:
		case strings.Contains(line, sectionClause(managedSection)):
			properties = append(properties, fmt.Sprintf(`ptr addrspace(1) %s, !"managed", i32 1`, m[1]))
			lines[i] = strings.Replace(line, ","+sectionClause(managedSection), "", 1)
		case !whole:
		case strings.Contains(line, sectionClause(constantSection)):
			lines[i] = strings.Replace(line, ","+sectionClause(constantSection), "", 1)
		case m[2] == "4" && m[3] == "constant" && !strings.Contains(line, " = external "):
			moved[m[1]] = i
		}
	}
	moveToGlobal(lines, moved)
	return []byte(strings.Join(lines, "") + annotations(string(module), properties))
}

var (
	annotationText = lazy.Regexp(`^(@[\w.]+) = private .* c"(.*)\\00", section "llvm.metadata"`)
	annotation     = lazy.Regexp(`addrspace\(4\) (@[^\s,)]+) to ptr\), ptr (?:addrspace\(\d\) )?(@[\w.]+),`)
	variableEnd    = lazy.Regexp(`(, comdat(\([^)]*\))?)?(, align \d+)?(, !\w+ !\d+)*( #\d+)?\n`)
)

// markConstants turns the annotations of __constant__ into a section, which keeps no variable alive and has
// no line's number in it. Clang would not put both const and other variables in one section.
func markConstants(lines []string) {
	list := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "@llvm.global.annotations = ") })
	if list < 0 {
		return
	}
	texts, marked := map[string]string{}, map[string]bool{}
	for _, line := range lines[:list] {
		if m := annotationText().FindStringSubmatch(line); m != nil {
			texts[m[1]] = m[2]
		}
	}
	others := strings.Count(lines[list], "{ ptr @") // of functions, for ApplyAttributes
	for _, m := range annotation().FindAllStringSubmatch(lines[list], -1) {
		marked[m[1]] = marked[m[1]] || texts[m[2]] == constantSection
	}
	if others == 0 {
		lines[list] = ""
	}
	textsUsed := others > 0 || slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, ".annotation.") })
	for i, line := range lines[:list] {
		name, _, _ := strings.Cut(line, " = ")
		if _, isText := texts[name]; isText && !textsUsed {
			lines[i] = ""
		} else if marked[name] && !strings.Contains(line, ", section ") {
			lines[i] = variableEnd().ReplaceAllString(line, ","+sectionClause(constantSection)+"$0")
		}
	}
}

// moveToGlobal leaves a variable that is used in any way but by its generic address.
func moveToGlobal(lines []string, moved map[string]int) {
	var users []int
	for i, line := range lines {
		if len(moved) == 0 || !strings.Contains(line, "ptr addrspace(4) @") {
			continue
		}
		users = append(users, i)
		for _, m := range constantAddress().FindAllStringSubmatch(line, -1) {
			if m[1] == "" || m[3] == "" {
				delete(moved, m[2])
			}
		}
	}
	for _, i := range users {
		lines[i] = constantAddress().ReplaceAllStringFunc(lines[i], func(use string) string {
			if _, moves := moved[constantAddress().FindStringSubmatch(use)[2]]; moves {
				return strings.Replace(use, "addrspace(4)", "addrspace(1)", 1)
			}
			return use
		})
	}
	for _, i := range moved {
		lines[i] = strings.Replace(lines[i], "addrspace(4) ", "addrspace(1) ", 1)
	}
}
