package preamble

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"goffload/internal/lazy"
)

var (
	placedLine   = lazy.Regexp(`(?m)^(?:\x1b\[[0-9;]*m)*([^ \n\x1b][^\n:]*):\d+:(?:\d+:)? `)
	includeStack = lazy.Regexp(`(?:In file included from [^\n]*\n)+`)
)

// messages returns what the pass would have printed without the header. Clang leaves out an include stack
// that is the same as the one before, so it reports false if the two parts meet in one file.
func (h header) messages(own []byte) (all []byte, isTrue bool) {
	earlier, later := placedLine().FindAllSubmatch(h.warnings, -1), placedLine().FindSubmatch(own)
	isTrue = earlier == nil || later == nil || !bytes.Equal(earlier[len(earlier)-1][1], later[1])
	return slices.Concat(h.warnings, includeStack().ReplaceAllFunc(own, h.trueStack)), isTrue
}

// trueStack takes one in which the first line of the source, and of each precompiled text, includes the text before it.
func (h header) trueStack(stack []byte) []byte {
	lines := strings.SplitAfter(string(stack), "\n")
	for i, line := range slices.Backward(lines) {
		if from, isOurs := h.stacks[line]; isOurs {
			return []byte(from + strings.Join(lines[i+1:], ""))
		}
	}
	return stack
}

// withGivenPaths puts the header's relative paths back in a dump of declarations, where clang has made them absolute.
func (h header) withGivenPaths(dump []byte, dir string) []byte {
	if !h.isRelative {
		return dump
	}
	var pairs []string
	for _, m := range h.manifests {
		for _, f := range m.Files {
			if !filepath.IsAbs(f.Path) {
				pairs = append(pairs, dir+"/"+f.Path+":", f.Path+":")
			}
		}
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(dump)))
}
