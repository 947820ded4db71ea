package steps

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"goffload/driver/internal/job"
	"goffload/linker"
)

// Lower turns PTX into the C of a CPU image. A large one has a page for each of its parts.
type Lower linker.Lowering

var pageBreak = []byte("\f")

func (s Lower) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	text, err := os.ReadFile(inputs[0])
	if err != nil {
		return err
	}
	parts, err := linker.Lowering(s).LowerInParts(text)
	if err != nil {
		return err
	}
	return write(outputs[0], bytes.Join(parts, pageBreak))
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
		path := fmt.Sprintf("%s.%.8x.c", prefix, sha256.Sum256(part))
		if err := write(path, part); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
