// Package trace writes what -ftime-trace asks for: every job of a build on one time line,
// with clang's own account of each beneath.
package trace

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"goffload/driver/internal/job"
)

// An event is in the format of Chrome's and Perfetto's viewers. Times are in microseconds.
type event map[string]any

type document struct {
	Events []event `json:"traceEvents"`
	Start  int64   `json:"beginningOfTime"`
}

// A Trace collects events. goffload is its first process, and each run of clang another.
type Trace struct {
	clang, scratch string

	mu   sync.Mutex
	all  document
	runs int
	free []int64 // when each row of jobs is next free
}

// New starts the clock.
func New(clang, scratch string) *Trace {
	return &Trace{clang: clang, scratch: scratch, all: document{[]event{named(0, "goffload")}, time.Now().UnixMicro()}}
}

func named(process int, name string) event {
	return event{"ph": "M", "pid": process, "tid": 0, "name": "process_name", "args": event{"name": name}}
}

// Running records the jobs that reach run.
func (t *Trace) Running(run job.Executor) job.Executor {
	return func(ctx context.Context, j *job.Job) job.Result {
		t.mu.Lock()
		t.runs++
		process := t.runs
		t.mu.Unlock()

		traced, path := j, filepath.Join(t.scratch, fmt.Sprintf("trace-%d.json", process))
		if argv := j.Command(); j.Step == nil && argv[0] == t.clang {
			traced = j.As(slices.Insert(slices.Clone(argv), 1, "-Xclang", "-ftime-trace="+path))
		}
		start := time.Now()
		result := run(ctx, traced)
		t.addJob(j.Title(), start)
		t.addClang(process, j.Title(), path)
		return result
	}
}

// Reused records the jobs that a cache answers.
func (t *Trace) Reused(cache job.Executor) job.Executor {
	return func(ctx context.Context, j *job.Job) job.Result {
		start := time.Now()
		result := cache(ctx, j)
		if result.Reused {
			t.addJob(j.Title()+" (cached)", start)
		}
		return result
	}
}

func (t *Trace) addJob(title string, start time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	from, to := start.UnixMicro()-t.all.Start, time.Now().UnixMicro()-t.all.Start
	row := slices.IndexFunc(t.free, func(at int64) bool { return at <= from })
	if row < 0 {
		row, t.free = len(t.free), append(t.free, 0)
	}
	t.free[row] = to
	t.all.Events = append(t.all.Events, event{"ph": "X", "pid": 0, "tid": row, "ts": from, "dur": to - from, "name": title})
}

func (t *Trace) addClang(process int, title, path string) {
	var own document
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &own) != nil {
		return // it compiled nothing, or it crashed
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range own.Events {
		if at, timed := e["ts"].(float64); timed && e["name"] != "process_name" {
			e["pid"], e["ts"] = process, int64(at)+own.Start-t.all.Start
			t.all.Events = append(t.all.Events, e)
		}
	}
	t.all.Events = append(t.all.Events, named(process, title))
}

// Write saves the trace.
func (t *Trace) Write(path string) error {
	text, err := json.Marshal(t.all)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}
