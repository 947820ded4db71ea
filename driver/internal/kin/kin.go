// Package kin has LLVM work once for architectures that it does not tell apart.
//
// A job whose IR a finished one had too takes that one's output, under its own architecture's
// name. No job waits for another, so this saves time where cores are few, and costs none elsewhere.
package kin

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"goffload/driver/internal/job"
	"goffload/internal/lazy"
)

// Notes outlast a build. They only steer it, so one that is lost or stale does no harm.
type Notes interface {
	Note(topic, text string)
	Noted(topic string) string
}

// Share returns an executor in front of run. Without notes, passes share nothing.
func Share(notes Notes, run job.Executor) job.Executor {
	s := &sharer{notes: notes, run: run}
	return func(ctx context.Context, j *job.Job) job.Result {
		switch {
		case j.Kin != nil && j.Parse == nil:
			return s.generate(ctx, j)
		case j.Kin != nil && notes != nil:
			return s.pass(ctx, j)
		}
		return run(ctx, j)
	}
}

type sharer struct {
	notes Notes
	run   job.Executor

	finished sync.Map // a *job.Job for each likeness
	former   sync.Map // the likenesses that the finished passes had in the build before
}

// generate runs a job whose inputs are its IR and its flags.
func (s *sharer) generate(ctx context.Context, j *job.Job) job.Result {
	like := likeness(j.Kin, j.Inputs...)
	if s.take(j, like) {
		return job.Result{Ran: true}
	}
	result := s.run(ctx, j)
	s.offer(j, like, result)
	return result
}

// pass runs a job that makes its IR and optimizes it. If the front end is run alone in vain, it
// has to be run again. So that is tried only where the two passes were alike in the build before.
func (s *sharer) pass(ctx context.Context, j *job.Job) job.Result {
	topic := j.Kin.Group + j.Kin.Arch
	former := s.notes.Noted(topic)
	like, result := "", job.Result{}
	if _, promising := s.former.Load(former); promising {
		if result = s.run(ctx, j.With("-Xclang", "-disable-llvm-passes")); !result.Succeeded() {
			return result
		}
		like = likeness(j.Kin, j.Outputs[0])
	}
	if !s.take(j, like) {
		like, result = s.wholePass(ctx, j)
	}
	if s.offer(j, like, result) {
		s.notes.Note(topic, like)
		if former != "" {
			s.former.Store(former, true)
		}
	} else if result.Succeeded() {
		s.notes.Note(topic, "")
	}
	return result
}

// wholePass has the optimizer show what it was given. Split in two jobs, a pass could not
// say where in the source a loop was not unrolled, nor keep quiet about a library's.
func (s *sharer) wholePass(ctx context.Context, j *job.Job) (like string, result job.Result) {
	dir := j.Outputs[0] + ".given"
	result = s.run(ctx, j.With("-mllvm", "-print-before=annotation2metadata", "-mllvm", "-ir-dump-directory="+dir))
	if dumps, _ := os.ReadDir(dir); len(dumps) == 1 {
		like = likeness(j.Kin, filepath.Join(dir, dumps[0].Name()))
	}
	return like, result
}

var diagnostic = lazy.Regexp(`(warning|remark): `)

// offer refuses a job that had something to say, since its kin would have to say it too.
func (s *sharer) offer(j *job.Job, like string, result job.Result) bool {
	fit := like != "" && result.Succeeded() && !diagnostic().Match(result.Stderr)
	if fit {
		s.finished.LoadOrStore(like, j)
	}
	return fit
}

// take reports whether it has written a job's output.
func (s *sharer) take(j *job.Job, like string) bool {
	found, ok := s.finished.Load(like)
	if !ok {
		return false
	}
	model := found.(*job.Job)
	code, err := os.ReadFile(model.Outputs[0])
	return err == nil && os.WriteFile(j.Outputs[0], retarget(code, model.Kin.Arch, j.Kin.Arch), 0o666) == nil
}
