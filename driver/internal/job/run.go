package job

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"goffload/driver/internal/forkserver"
)

// A Result is what became of a job.
type Result struct {
	Ran            bool
	Reused         bool // it came from the cache
	Stdout, Stderr []byte
	Err            error
	// Report is what an earlier run of the whole graph printed.
	Report string
}

// Succeeded reports whether the job's outputs are there.
func (r Result) Succeeded() bool { return r.Ran && r.Err == nil }

// An Executor runs one job. The cache, the launcher and the trace are executors in front of another.
type Executor func(context.Context, *Job) Result

func (run Executor) explained(ctx context.Context, j *Job) Result {
	result := run(ctx, j)
	if j.FromSource != nil && len(result.Stderr) > 0 && ctx.Err() == nil {
		again := run(ctx, j.FromSource)
		if result.Succeeded() || !again.Succeeded() || slices.Equal(j.Outputs, j.FromSource.Outputs) {
			return again
		}
	}
	return result
}

// divided runs a job, or the graph that it divides into.
func (run Executor) divided(ctx context.Context, limit int, j *Job) Result {
	var parts Graph
	all := Result{Ran: true}
	if j.Divide != nil {
		if parts, all.Err = j.Divide(); all.Err != nil {
			return all
		}
	}
	if len(parts) == 0 {
		return run.explained(ctx, j)
	}
	for _, r := range parts.schedule(ctx, limit, run) {
		all.Stdout, all.Stderr, all.Err = append(all.Stdout, r.Stdout...), append(all.Stderr, r.Stderr...), cmp.Or(all.Err, r.Err, ctx.Err())
	}
	return all
}

// limited has a graph and those that its jobs divide into share one limit.
func (run Executor) limited(limit int) Executor {
	running := semaphore.NewWeighted(int64(limit))
	return func(ctx context.Context, j *Job) Result {
		if err := running.Acquire(ctx, 1); err != nil {
			return Result{Err: err}
		}
		defer running.Release(1)
		return run(ctx, j)
	}
}

// ranks say which of the jobs that are ready goes first. The passes do, so that the short jobs after
// them can fill the gaps at the end. Among either, those go last that may find another of their class finished.
func (g Graph) ranks() []int {
	ranks, begun := make([]int, len(g)), map[string]bool{}
	for i, j := range g {
		if ranks[i] = i; j.Parse == nil {
			ranks[i] += 2 * len(g)
		}
		if j.Class != nil {
			if begun[j.Class.Name] {
				ranks[i] += len(g)
			}
			begun[j.Class.Name] = true
		}
	}
	return ranks
}

// Run starts each job once those before it have succeeded, up to limit at a time. A failure
// stops only the jobs that depend on it, so that every pass gets to report its errors.
// Run returns when nothing is left running.
func (g Graph) Run(ctx context.Context, limit int, run Executor) []Result {
	return g.schedule(ctx, limit, run.limited(limit))
}

func (g Graph) schedule(ctx context.Context, limit int, run Executor) []Result {
	waitsFor, unblocks := make([]int, len(g)), make([][]int, len(g))
	rank := g.ranks()
	var ready []int
	makeReady := func(i int) {
		at, _ := slices.BinarySearchFunc(ready, i, func(a, b int) int { return rank[a] - rank[b] })
		ready = slices.Insert(ready, at, i)
	}
	for i, after := range g.After() {
		if waitsFor[i] = len(after); len(after) == 0 {
			makeReady(i)
		}
		for _, earlier := range after {
			unblocks[earlier] = append(unblocks[earlier], i)
		}
	}

	results, finished := make([]Result, len(g)), make(chan int)
	var group errgroup.Group
	for running := 0; ; running-- {
		for ; running < limit && len(ready) > 0 && ctx.Err() == nil; running++ {
			i := ready[0]
			ready = ready[1:]
			group.Go(func() error {
				results[i] = run.divided(ctx, limit, &g[i])
				finished <- i
				return nil
			})
		}
		if running == 0 {
			break
		}
		if i := <-finished; results[i].Succeeded() {
			for _, later := range unblocks[i] {
				if waitsFor[later]--; waitsFor[later] == 0 {
					makeReady(later)
				}
			}
		}
	}
	_ = group.Wait() // the errors are in the results

	for i, j := range g {
		if result := &results[i]; !result.Succeeded() && (j.Cleanup == RemoveAlways || j.Cleanup == RemoveIfStarted && result.Ran) {
			for _, output := range j.Outputs {
				result.Err = errors.Join(result.Err, remove(output))
			}
		}
	}
	return results
}

// Local returns the executor that does a job's work, on this machine. It needs no server.
func Local(scratch string, notices io.Writer, server *forkserver.Server) Executor {
	return func(ctx context.Context, j *Job) Result {
		sh := &Shell{Notices: notices, Scratch: scratch, server: server, yields: j.Yields}
		var err error
		switch {
		case j.Step != nil:
			err = j.Step.Run(ctx, sh, j.Inputs, j.Outputs)
		case j.Keeps != nil:
			err = sh.sift(ctx, j)
		default:
			err = sh.Run(ctx, "", nil, j.Command())
		}
		if j.Stdout != "" {
			err = errors.Join(err, os.WriteFile(j.Stdout, sh.Stdout.Bytes(), 0o666))
			sh.Stdout.Reset()
		}
		return Result{Ran: true, Stdout: sh.Stdout.Bytes(), Stderr: sh.Stderr.Bytes(), Err: err}
	}
}
