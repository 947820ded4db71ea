package linker

import (
	"bytes"
	"regexp"

	"goffload/internal/lazy"
)

var (
	calledAt  = lazy.Regexp(`(?m)\bcall [^@\n]*@([\w$.]+)\(.*, !dbg (!\d+)$`)
	lineField = lazy.Regexp(`\bline: (\d+).*\bscope: (!\d+)`)
	fileField = lazy.Regexp(`\bfile: (!\d+)`)
	nameField = lazy.Regexp(`\bfilename: "([^"]*)"`)
)

// FirstCall returns "file:line" of the first call to a function that is wanted, in textual IR with line tables, or nothing.
func FirstCall(module []byte, isWanted func(symbol string) bool) string {
	field := func(pattern *regexp.Regexp, node []byte) [][]byte {
		_, text, _ := bytes.Cut(module, []byte("\n"+string(node)+" = "))
		text, _, _ = bytes.Cut(text, []byte("\n"))
		return append(pattern.FindSubmatch(text), nil, nil, nil)
	}
	for _, call := range calledAt().FindAllSubmatch(module, -1) {
		if isWanted(string(call[1])) {
			place := field(lineField(), call[2])
			return unescapeIR(string(field(nameField(), field(fileField(), place[2])[1])[1])) + ":" + string(place[1])
		}
	}
	return ""
}
