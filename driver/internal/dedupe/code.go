package dedupe

import (
	"bytes"
	"crypto/sha256"
	"os"
	"slices"
	"strings"

	"goffload/driver/internal/job"
)

// asksForArch shows that LLVM will tell some code its architecture, or may do so in a library that is yet to be linked.
var asksForArch = []string{`c"__CUDA_ARCH`, "-mlink-builtin-bitcode"}

// keyOf is the same for two jobs that LLVM would give the same work. It is empty if that cannot be known.
func keyOf(class *job.Class, files ...string) string {
	h := sha256.New()
	h.Write([]byte(class.Name))
	for _, path := range files {
		text, err := os.ReadFile(path)
		if err != nil || slices.ContainsFunc(asksForArch, func(sign string) bool { return bytes.Contains(text, []byte(sign)) }) {
			return ""
		}
		h.Write(retarget(text, class.Arch, ""))
	}
	return string(h.Sum(nil))
}

// retarget renames the architecture where IR or PTX declares it, and not in symbols, strings or inline assembly.
func retarget(code []byte, from, to string) []byte {
	attributes := strings.NewReplacer(`"target-cpu"="`+from+`"`, `"target-cpu"="`+to+`"`, "+"+from, "+"+to)
	out, declared := make([]byte, 0, len(code)), false
	for line := range bytes.Lines(code) {
		if bytes.HasPrefix(line, []byte("attributes #")) {
			line = []byte(attributes.Replace(string(line)))
		} else if !declared && bytes.HasPrefix(line, []byte(".target ")) {
			line, declared = bytes.Replace(line, []byte(from), []byte(to), 1), true
		}
		out = append(out, line...)
	}
	return out
}
