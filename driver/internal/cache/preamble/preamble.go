// Package preamble runs a pass from precompiled headers: CUDA's prelude, which all sources share, and the includes
// that its source begins with. The pass skips the lines that they cover, as clangd does, so a header without a guard
// is still read once. Wherever that could change the result or a message, the pass is run without them.
//
// Only the prelude has its templates instantiated. For a source's includes that would change the object.
package preamble

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"goffload/driver/internal/cache/inputs"
	"goffload/driver/internal/cache/store"
	"goffload/driver/internal/depfile"
	"goffload/driver/internal/job"
	"goffload/driver/internal/pch"
)

// A Runner serves one build.
type Runner struct {
	Store   *store.Store
	Tracker *inputs.Tracker
	Dir     string // the working folder
	Execute job.Executor
	Explain func(j *job.Job, format string, args ...any)

	failures sync.Map // a *failure for each source
}

// A header is a precompiled one, with those that it continues.
type header struct {
	path      string
	skip      int // the bytes of the source that it covers
	manifests []inputs.Manifest
	listed    []string // for the depfile
	main      string   // what stands for the source among those
	printed   []byte
	// text and quoting are the source and the flags that it was made from.
	text    []byte
	quoting []string

	warnings []byte
	// stacks has how clang would have come to each include without the header, by the line that says so with it.
	stacks     map[string]string
	emitted    string // a digest of the IR that it has with no source after it, if that defines anything
	isOwn      bool   // it has headers of the project's
	isRelative bool   // of which some may be found from the working folder
}

// Run starts from a precompiled header if it can, and otherwise from nothing.
func (r *Runner) Run(ctx context.Context, j *job.Job, started time.Time) inputs.Run {
	// The project's headers are not tried again for a source that they have once failed.
	topic := fmt.Sprint("needs its own headers ", r.Store.Key(r.Dir, j.Command()))
	h := r.headerFor(ctx, j, r.Store.Noted(topic) == "")
	plain := func() inputs.Run {
		run := r.Tracker.Watch(ctx, r.Execute, j, started, nil)
		if h.isOwn && run.Succeeded() {
			r.Explain(j, "it could not use the project's precompiled headers")
			r.Store.Note(topic, "yes")
		}
		return run
	}
	if h.path == "" {
		return plain()
	}
	skipping := j.With(h.flags()...).With("-Xclang", fmt.Sprintf("-preamble-bytes=%d,1", h.skip))
	run := r.Tracker.Watch(ctx, r.Execute, skipping, started, h.manifests)
	stderr, isTrue := h.messages(run.Stderr)
	run.Stderr = stderr
	says := func(text string) bool { return bytes.Contains(stderr, []byte(text)) }
	switch {
	case ctx.Err() != nil:
		return run
	case !isTrue, says(r.Store.Dir), says("<built-in>"): // in an include stack
		return plain()
	case says(pch.UnmatchedPop), h.isRelative && says(r.Dir+"/"):
		return plain()
	case !run.Succeeded():
		return r.confirm(j.Source, run, plain)
	case h.complete(j, run, r.Dir) != nil:
		return plain()
	}
	run.Manifests = append(run.Manifests, h.manifests...)
	return run
}

func (h header) flags() []string {
	if h.path == "" {
		return nil
	}
	return []string{"-Xclang", "-include-pch", "-Xclang", h.path}
}

// A failure is that of the passes over a source.
type failure struct {
	sync.Mutex
	confirmed []byte
}

// confirm makes sure that an error is not the header's fault. One pass does so for all that agree with it.
func (r *Runner) confirm(source string, run inputs.Run, plain func() inputs.Run) inputs.Run {
	shared, _ := r.failures.LoadOrStore(source, &failure{})
	f := shared.(*failure)
	f.Lock()
	defer f.Unlock()
	if f.confirmed != nil && bytes.Equal(f.confirmed, withoutSummary(run.Stderr)) {
		return run
	}
	run = plain()
	if errors.Is(run.Err, job.ErrReported) {
		f.confirmed = withoutSummary(run.Stderr)
	}
	return run
}

// withoutSummary drops the count of errors, which names the architecture.
func withoutSummary(stderr []byte) []byte {
	text, _, _ := bytes.Cut(stderr, []byte(" generated when compiling for "))
	return text
}

// Doubts reports whether a failed build should be run again without the cache, to have the
// errors that it would have had. A precompiled header does not keep those which clang defers
// until a function is called from device code, and a later job then fails in their place.
func Doubts(g job.Graph, results []job.Result) bool {
	precompiled := map[string]bool{}
	for i, j := range g {
		if j.Parse != nil && j.Parse.Precompile && j.Parse.Prelude {
			precompiled[j.Source] = true
		} else if j.Parse == nil && results[i].Err != nil && precompiled[j.Source] {
			return true
		}
	}
	return false
}

// complete adds the header's share to the pass's depfile and to what it printed.
func (h header) complete(j *job.Job, run inputs.Run, dir string) error {
	if len(run.Listed) == 0 {
		return errors.New("the depfile lacks the source")
	}
	if path := j.Clang.Depfile.Path; path != "" {
		listed := slices.Concat(h.listed, run.Listed[1:])
		if at := slices.Index(listed, h.main); at >= 0 {
			listed[at] = run.Listed[0]
		}
		if err := os.WriteFile(path, depfile.Write([]string{depfile.Target}, listed, false), 0o666); err != nil {
			return err
		}
	}
	if j.Stdout == "" {
		return nil
	}
	printed, err := os.ReadFile(j.Stdout)
	if err != nil {
		return err
	}
	return os.WriteFile(j.Stdout, h.withGivenPaths(append(printed, h.printed...), dir), 0o666)
}

// headerFor returns the longest header that will do.
func (r *Runner) headerFor(ctx context.Context, j *job.Job, takesOwn bool) (h header) {
	if !j.Parse.Precompile {
		return h
	}
	all := prefixes(j.Clang.Source, j.Parse)
	if j.Parse.Prelude {
		all = slices.Insert(all, 0, prefix{})
	}
	for i, p := range all {
		isSpare := i == len(all)-1 && p.includes != nil && (p.isRare || !p.isOwn)
		if p.isOwn && !takesOwn || isSpare && h.leavesLittle(p.includes, j.Parse, deepest) {
			break
		}
		longer, err := r.extend(ctx, j, h, p)
		if errors.Is(err, job.ErrReported) && !p.isOwn { // so will the pass fail, and it would only have to be confirmed
			return header{}
		}
		if err != nil {
			r.Explain(j, "%s not precompiled: %v", p, err)
			break
		}
		h = longer
	}
	return h
}

// leavesLittle reports whether some includes seem to add too little to the header to be worth another.
func (h header) leavesLittle(includes []include, p *job.Parse, depth int) bool {
	for _, in := range includes {
		isIt := func(f inputs.File) bool {
			return f.Path == in.path || in.path == "" && strings.HasSuffix(f.Path, "/"+in.name[1:len(in.name)-1])
		}
		if slices.ContainsFunc(h.manifests, func(m inputs.Manifest) bool { return slices.ContainsFunc(m.Files, isIt) }) {
			continue
		}
		if in.path == "" || depth == 0 {
			return false
		}
		if o := readOpening(in, p); !o.isThin || !h.leavesLittle(o.includes, p, depth-1) {
			return false
		}
	}
	return true
}
