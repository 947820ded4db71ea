package job

import (
	"bytes"
	"context"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

type function func() error

func (f function) Run(context.Context, *Shell, []string, []string) error { return f() }

func TestIndependentJobsOverlap(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	meet := function(func() error {
		both.Done()
		both.Wait()
		return nil
	})
	if results := (Graph{{Step: meet}, {Step: meet}}).Run(t.Context(), 2, Local("", nil, nil)); !results[0].Succeeded() || !results[1].Succeeded() {
		t.Errorf("got %+v", results)
	}
}

func TestAFailureStopsOnlyWhatDependsOnIt(t *testing.T) {
	t.Chdir(t.TempDir())
	order := ""
	step := func(name string, err error) Step {
		return function(func() error {
			order += name
			return errors.Join(err, os.WriteFile(name, nil, 0o666))
		})
	}
	for _, old := range []string{"c", "e"} {
		if err := os.WriteFile(old, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	Graph{
		{Step: step("a", nil), Outputs: []string{"a"}},
		{Step: step("b", ErrReported), Inputs: []string{"a"}, Outputs: []string{"b", os.DevNull}},
		{Step: step("c", nil), Inputs: []string{"b"}, Outputs: []string{"c"}},
		{Step: step("d", nil), Outputs: []string{"d"}},
		{Step: step("e", nil), Inputs: []string{"c", "d"}, Outputs: []string{"e"}, Cleanup: RemoveIfStarted},
	}.Run(t.Context(), 1, Local("", nil, nil))
	left := ""
	entries, _ := os.ReadDir(".")
	for _, entry := range entries {
		left += entry.Name()
	}
	if _, err := os.Stat(os.DevNull); order != "abd" || left != "ade" || err != nil {
		t.Errorf("ran %q and left %q (%v)", order, left, err)
	}
}

func TestCommandErrors(t *testing.T) {
	results := Graph{
		{Argv: []string{"sh", "-c", "echo why >&2; exit 1"}},
		{Argv: []string{"sh", "-c", "echo some >&2; kill -9 $$"}},
	}.Run(t.Context(), 1, Local("", nil, nil))
	if !errors.Is(results[0].Err, ErrReported) || string(results[0].Stderr) != "why\n" {
		t.Errorf("got %+v", results[0])
	}
	if err := results[1].Err; err == nil || !strings.Contains(err.Error(), "sh: signal: killed") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheLinesThatAreKeptAreWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	long := "k" + strings.Repeat(" ", 100_000)
	results := Graph{{
		Argv: []string{"printf", `k1\nno\nk%100000s\n\nk2`, ""}, Stdout: "out", Keeps: func(line []byte) bool { return bytes.HasPrefix(line, []byte("k")) },
	}}.Run(t.Context(), 1, Local(".", nil, nil))
	left, _ := os.ReadDir(".")
	if got, _ := os.ReadFile("out"); string(got) != "k1\n"+long+"\nk2\n" || results[0].Err != nil || len(results[0].Stdout) > 0 || len(left) != 1 {
		t.Errorf("wrote %.40q, with %v, and left %v", got, results[0].Err, left)
	}
}

func TestPartsShareTheLimit(t *testing.T) {
	var running, ran atomic.Int32
	work := function(func() error {
		defer running.Add(-1)
		if ran.Add(1); running.Add(1) > 2 {
			t.Error("three jobs ran at once")
		}
		runtime.Gosched()
		return nil
	})
	divided := Job{Divide: func() (Graph, error) { return slices.Repeat(Graph{{Step: work}}, 100), nil }}
	whole := Job{Step: work, Divide: func() (Graph, error) { return nil, nil }}
	results := Graph{divided, divided, whole}.Run(t.Context(), 2, Local("", nil, nil))
	if ran.Load() != 201 || slices.ContainsFunc(results, func(r Result) bool { return !r.Succeeded() }) {
		t.Errorf("%d ran: %+v", ran.Load(), results)
	}
}

func TestAPartFailsItsJob(t *testing.T) {
	parts := Graph{{Argv: []string{"true"}}, {Argv: []string{"sh", "-c", "echo why >&2; exit 1"}}, {Argv: []string{"true"}}}
	results := Graph{{Divide: func() (Graph, error) { return parts, nil }}}.Run(t.Context(), 2, Local("", nil, nil))
	if !errors.Is(results[0].Err, ErrReported) || string(results[0].Stderr) != "why\n" {
		t.Errorf("got %+v", results[0])
	}
}
