package steps

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"goffload/driver/internal/job"
	"goffload/ptx/compile"
)

// Lower turns PTX into LLVM's IR for a CPU image. A large one has a page for each of its parts.
type Lower compile.Options

var pageBreak = []byte("\f")

func (s Lower) Run(_ context.Context, sh *job.Shell, inputs, outputs []string) error {
	text, err := os.ReadFile(inputs[0])
	if err != nil {
		return err
	}
	parts, err := compile.Options(s).Sources(text)
	if err != nil {
		return err
	}
	return publish(sh, outputs[0], bytes.Join(parts, pageBreak))
}

// SaveParts gives each page of what Lower wrote a file, if there are several, and returns the largest first.
// A file is named after its text, since the cache takes a part by another name for another part.
func SaveParts(lowered, prefix string) (paths []string, err error) {
	text, err := os.ReadFile(lowered)
	parts := bytes.Split(text, pageBreak)
	if err != nil || len(parts) == 1 {
		return nil, err
	}
	slices.SortStableFunc(parts, func(a, b []byte) int { return len(b) - len(a) })
	for _, part := range parts {
		path := fmt.Sprintf("%s.%.8x.ll", prefix, sha256.Sum256(part))
		if err := write(path, part); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
