package plan

import (
	"bytes"
	"os"
	"path/filepath"

	"goffload/internal/lazy"
)

// wholeIndex matches code that may depend on the type of an index variable. Hosts often
// have a blockDim and a gridDim of their own, so a mere mention of those does not count.
var wholeIndex = lazy.Regexp(`\b(threadIdx|blockIdx)\s*[;,:)}]|(\bextern\b.*|decltype\s*\(+\s*|\bauto\b[^=;]*=\s*)\b(blockDim|gridDim)\s*[;,)]`)

// indexTypes gives threadIdx and the like exactly nvcc's types in a source that uses one as a whole.
// Others keep the derived types of goffload/index_variables.h, which spare a second run of the optimizer.
func (p *planner) indexTypes(s *source) []string {
	path := s.Path
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Dir, path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a pipe can be read only once
		return nil
	}
	text, _ := os.ReadFile(path) // clang will report what is wrong with it
	for line := range bytes.Lines(text) {
		code, _, _ := bytes.Cut(line, []byte("//"))
		if (bytes.Contains(code, []byte("Idx")) || bytes.Contains(code, []byte("Dim"))) && wholeIndex().Match(code) {
			return []string{"-D__GOFFLOAD_PLAIN_INDICES"}
		}
	}
	return nil
}
