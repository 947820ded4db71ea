package linker

import (
	"bytes"
	"fmt"
	"strings"

	"goffload/internal/lazy"
	"goffload/linker/internal/ir"
)

var (
	fullUnit  = lazy.Regexp(`(?m)^(!\d+) = distinct !DICompileUnit\((.*emissionKind: FullDebug.*)\)$`)
	unitList  = lazy.Regexp(`, (enums|retainedTypes|globals|imports): (!\d+)`)
	nodeTuple = lazy.Regexp(`(?m)^(!\d+) = !\{(.*)\}$`)
	// nodeOrText matches a string too, so that nothing in one is taken for a node.
	nodeOrText = lazy.Regexp(`"[^"]*"|!\d+`)
)

// JoinCompileUnits leaves linked IR for NVIDIA with one unit of full debug information. The DWARF of several would refer from one
// to the types of another, and CUDA 12's ptxas fails on that, or keeps only the first unit.
// See testsuite/linking/debugging.test.
func JoinCompileUnits(module []byte) []byte {
	if !hasFullDebugForNVIDIA(module) {
		return module
	}
	units := fullUnit().FindAllSubmatch(module, -1)
	if len(units) < 2 {
		return module
	}
	first, others := string(units[0][1]), map[string]bool{}
	for _, unit := range units[1:] {
		others[string(unit[1])] = true
	}
	joined := fmt.Sprintf("%s = distinct !DICompileUnit(%s%s)\n", first, unitList().ReplaceAll(units[0][2], nil), joinLists(module, units))
	return editLines(module, func(line string) string {
		name, rest, _ := strings.Cut(line, " = ")
		switch {
		case line[0] != '!':
			return line
		case name == first:
			return joined
		case others[name]:
			return name + " = !{}\n"
		case name == "!llvm.dbg.cu":
			var kept []string
			for _, unit := range metadataName().FindAllString(rest, -1) {
				if !others[unit] {
					kept = append(kept, unit)
				}
			}
			return name + " = !{" + strings.Join(kept, ", ") + "}\n"
		}
		return nodeOrText().ReplaceAllStringFunc(line, func(node string) string {
			if others[node] {
				return first
			}
			return node
		})
	})
}

// joinLists returns the fields of a unit that list what all the units do.
func joinLists(module []byte, units [][][]byte) (fields string) {
	tuples := map[string]string{}
	for _, m := range nodeTuple().FindAllSubmatch(module, -1) {
		tuples[string(m[1])] = string(m[2])
	}
	lists := map[string][]string{}
	for _, unit := range units {
		for _, m := range unitList().FindAllSubmatch(unit[2], -1) {
			if nodes := tuples[string(m[2])]; nodes != "" {
				lists[string(m[1])] = append(lists[string(m[1])], nodes)
			}
		}
	}
	for _, field := range []string{"enums", "retainedTypes", "globals", "imports"} {
		fields += fmt.Sprintf(", %s: !{%s}", field, strings.Join(lists[field], ", "))
	}
	return fields
}

var dottedVariable = lazy.Regexp(`(?m)^@([\w$]*\.[\w$.]*) = (?:private|internal) .*, !dbg `)

// NameDebuggedVariables takes the dots out of the names of those in IR for NVIDIA, such as the strings of an assert.
// LLVM 19 does that too late for the DWARF, which ptxas then cannot read. See testsuite/linking/debugging.test.
func NameDebuggedVariables(module []byte) []byte {
	if !hasFullDebugForNVIDIA(module) {
		return module
	}
	names := map[string]string{}
	for _, m := range dottedVariable().FindAllSubmatch(module, -1) {
		names[string(m[1])] = strings.ReplaceAll(string(m[1]), ".", "_$_")
	}
	return editLines(module, func(line string) string { return ir.Rename(line, names) })
}

func hasFullDebugForNVIDIA(module []byte) bool {
	return bytes.Contains(module, []byte("emissionKind: FullDebug")) && isForNVIDIA(module)
}

var fileDirective = lazy.Regexp(`\n\t\.file\t\d+ "(?:[^"\\\n]|\\.)*"`)

// DropFileTimes keeps ptxas from putting each source's time and size in the line table, where they would make two builds of
// the same text differ. It looks for those unless it is given a time other than 0. Of this one it keeps the low 32 bits,
// and so writes DWARF's 0 for "unknown".
func DropFileTimes(ptx []byte) []byte {
	return fileDirective().ReplaceAll(ptx, []byte("$0, 4294967296, 0"))
}
