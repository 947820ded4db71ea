// Package cache spares a build what has been done before. It looks first for the whole command, and then for each
// job. A pass that has to run starts from precompiled headers. The store keeps all three, package inputs says
// whether they still hold, and package preamble makes the headers.
//
// It may never change a result. So whatever it cannot account for is simply run, and
// none of its own errors is reported: each costs only time.
package cache

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"goffload/driver/internal/cache/inputs"
	"goffload/driver/internal/cache/preamble"
	"goffload/driver/internal/cache/store"
	"goffload/driver/internal/job"
	"goffload/driver/internal/toolchain"
)

// Settings are the same for all the jobs of a build.
type Settings struct {
	Root    string // goffload's folder
	Limit   int64  // in bytes
	Scratch string
	Dir     string // the working folder
	// Tools and Variables are whatever every job may depend on: goffload itself, clang, and some of the environment.
	Tools, Variables []string
	Remote           *store.Remote
	// Explanations, if set, gets a line for each job that has to run.
	Explanations io.Writer
}

// A Cache serves one build.
type Cache struct {
	Settings
	Store   *store.Store
	tracker *inputs.Tracker
	passes  *preamble.Runner
	run     job.Executor
	opened  time.Time

	contents  sync.Map // the digests of outputs, by path
	volatile  sync.Map // outputs that may refer to files which are in no key
	manifests sync.Map // those of each pass, by its title
}

// An entry is what a job did. It holds while its manifests do.
type entry struct {
	Manifests      []inputs.Manifest
	Outputs        []store.Blob
	Stdout, Stderr []byte
}

// New writes nothing.
func New(s Settings) *Cache {
	kept := store.Open(s.Root, fmt.Sprintf("%q%q", s.Variables, toolchain.Stamp(s.Tools)), s.Scratch)
	tracker := &inputs.Tracker{Root: s.Root, Store: kept.Dir, Scratch: s.Scratch}
	return &Cache{Settings: s, Store: kept, tracker: tracker, opened: time.Now()}
}

// explain takes no job for the whole command.
func (c *Cache) explain(j *job.Job, format string, args ...any) {
	if c.Explanations == nil {
		return
	}
	text := fmt.Sprintf(format, args...)
	if j != nil {
		text = j.Title() + ": " + text
	}
	_, _ = fmt.Fprintf(c.Explanations, "goffload: cache: %s\n", text)
}

// Before returns the cache as an executor, in front of the one that does the work.
func (c *Cache) Before(run job.Executor) job.Executor {
	c.run = run
	c.passes = &preamble.Runner{Store: c.Store, Tracker: c.tracker, Dir: c.Dir, Execute: run, Explain: c.explain}
	return c.answer
}

// Close keeps the cache within its limit.
func (c *Cache) Close(ctx context.Context) { _ = c.Store.Trim(ctx, c.Limit) }

func (c *Cache) answer(ctx context.Context, j *job.Job) job.Result {
	if j.Parse != nil { // or a file that was saved just before the build would seem to change during it; clang is still loading
		time.Sleep(time.Until(c.opened.Add(inputs.Tick)))
	}
	started := time.Now()
	key, err := c.key(j)
	if err != nil {
		if slices.ContainsFunc(j.Inputs, c.isVolatile) || j.Parse != nil {
			c.explain(j, "it is not kept, since an option or an input may reach what cannot be watched")
			c.markVolatile(j)
		}
		return c.run(ctx, j)
	}
	e, err := c.restore(key, j)
	if err == nil {
		c.manifests.Store(j.Title(), e.Manifests)
		return job.Result{Ran: true, Reused: true, Stdout: e.Stdout, Stderr: e.Stderr}
	}
	if errors.Is(err, os.ErrNotExist) {
		err = errors.New("its input or its arguments are new")
	}
	c.explain(j, "it runs, since %v", err)
	if j.Parse == nil {
		result := c.run(ctx, j)
		c.keep(key, j, result, nil)
		return result
	}
	pass := c.passes.Run(ctx, j, started)
	if pass.Untracked != nil {
		c.explain(j, "it is not kept: %v", pass.Untracked)
		c.markVolatile(j)
	} else {
		c.manifests.Store(j.Title(), pass.Manifests)
		c.keep(key, j, pass.Result, pass.Manifests)
	}
	return pass.Result
}

func (c *Cache) markVolatile(j *job.Job) {
	for _, output := range j.Outputs {
		c.volatile.Store(output, true)
	}
}

func (c *Cache) isVolatile(path string) bool {
	_, is := c.volatile.Load(path)
	return is
}

var errUnfit = errors.New("not for the cache")

// key covers what a job is told and what it is given. What a pass finds by itself is in the entry.
func (c *Cache) key(j *job.Job) (store.Digest, error) {
	if !j.Repeatable || len(j.Outputs) == 0 || slices.ContainsFunc(j.Inputs, c.isVolatile) ||
		slices.ContainsFunc(j.Outputs, func(path string) bool { return !c.tracker.IsTemporary(path) }) {
		return store.Digest{}, errUnfit
	}
	parts := []any{c.Dir, j.Context, fmt.Sprintf("%#v", j.Step), j.Stdout, j.Outputs, j.Inputs, c.tracker.Describe(j.Command())}
	for _, input := range j.Inputs {
		contents, err := c.digestOf(input)
		if err != nil {
			return store.Digest{}, err
		}
		parts = append(parts, contents)
	}
	return c.Store.Key(parts...), nil
}

func (c *Cache) digestOf(path string) ([]byte, error) {
	if known, ok := c.contents.Load(path); ok {
		return known.([]byte), nil
	}
	s := inputs.StampOf(path)
	switch {
	case s.Type.IsDir(): // of a toolkit, whose files are in the manifest
		return nil, nil
	case !s.IsFile(): // a pipe can be read only once
		return nil, errUnfit
	}
	return c.tracker.Digest(path, s)
}

func (c *Cache) restore(key store.Digest, j *job.Job) (e entry, err error) {
	if err := c.Store.Load(key, &e); err != nil {
		return e, err
	}
	if err := c.tracker.Change(e.Manifests, j.Parse != nil && j.Parse.Inodes); err != nil {
		return e, err
	}
	for i, output := range j.Outputs {
		if err := c.Store.Restore(e.Outputs[i], output); err != nil {
			return e, err
		}
	}
	for i, output := range j.Outputs {
		c.contents.Store(output, e.Outputs[i].Name[:])
	}
	return e, nil
}

func (c *Cache) keep(key store.Digest, j *job.Job, r job.Result, manifests []inputs.Manifest) {
	if !r.Succeeded() || c.Store.NamesScratch(r.Stdout) || c.Store.NamesScratch(r.Stderr) {
		return
	}
	e := entry{Manifests: manifests, Stdout: r.Stdout, Stderr: r.Stderr}
	for _, output := range j.Outputs {
		b, err := c.Store.PutFile(output)
		if err != nil {
			return
		}
		c.contents.Store(output, b.Name[:])
		e.Outputs = append(e.Outputs, b)
	}
	_ = c.Store.Save(key, e)
}
