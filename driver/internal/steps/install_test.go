package steps

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"goffload/driver/internal/job"
)

func TestRacingInstallsBuildOnce(t *testing.T) {
	store := t.TempDir()
	step := Install{
		Dir: filepath.Join(store, "thing"), Files: map[string][]byte{"src/in": []byte("text")},
		Commands: [][]string{{"sh", "-c", "echo built >> ../log; cp src/in out"}},
	}
	output := filepath.Join(step.Dir, "out")
	var group errgroup.Group
	for range 8 {
		group.Go(func() error { return step.Run(t.Context(), &job.Shell{Notices: io.Discard}, nil, []string{output}) })
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	files, err := readAll([]string{output, filepath.Join(store, "log")})
	if err != nil || string(files[0]) != "text" || string(files[1]) != "built\n" {
		t.Errorf("got %q, %v", files, err)
	}
}

func TestAFailedInstallLeavesNothing(t *testing.T) {
	store := t.TempDir()
	step := Install{Dir: filepath.Join(store, "thing"), Files: map[string][]byte{"out": nil}, Commands: [][]string{{"false"}}}
	err := step.Run(t.Context(), &job.Shell{}, nil, []string{filepath.Join(step.Dir, "out")})
	if entries, _ := os.ReadDir(store); err == nil || len(entries) != 1 || !strings.HasSuffix(entries[0].Name(), ".lock") {
		t.Errorf("got %v, and the store has %v", err, entries)
	}
}
