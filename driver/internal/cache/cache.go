// Package cache spares a build the jobs that have run before, and a pass the headers
// that have been parsed before.
//
// It may never change a result. So whatever it cannot account for is simply run, and
// none of its own errors is reported: each costs only time.
package cache

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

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
	Remote           *Remote
	// Explanations, if set, gets a line for each job that has to run.
	Explanations io.Writer
}

// A Cache serves one build.
type Cache struct {
	Settings
	world string
	store store
	disk  disk
	run   job.Executor

	contents sync.Map // the digests of outputs, by path
	volatile sync.Map // outputs that may refer to files which are in no key
	seen     sync.Map // the observations of each pass, by its title
	failures sync.Map // a *failure for each source
}

// New writes nothing.
func New(s Settings) *Cache {
	c := &Cache{Settings: s, world: fmt.Sprintf("%q%q", s.Variables, toolchain.Stamp(s.Tools)), store: store{dir: filepath.Join(s.Root, folder)}}
	if c.Remote != nil {
		c.Remote.pause = filepath.Join(s.Root, fmt.Sprintf("paused-%.8x", hashOf(c.Remote.base.Host, c.Remote.base.Path)))
	}
	return c
}

// explain takes no job for the whole command.
func (c *Cache) explain(j *job.Job, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); c.Explanations != nil && j != nil {
		_, _ = fmt.Fprintf(c.Explanations, "goffload: cache: %s: %s\n", j.Title(), text)
	} else if c.Explanations != nil {
		_, _ = fmt.Fprintf(c.Explanations, "goffload: cache: %s\n", text)
	}
}

// Before returns the cache as an executor, in front of the one that does the work.
func (c *Cache) Before(run job.Executor) job.Executor {
	c.run = c.linkDirectly(run)
	return c.answer
}

// Close keeps the cache within its limit.
func (c *Cache) Close(ctx context.Context) { _ = c.store.trim(ctx, c.Limit) }

// Doubts reports whether a failed build should be run again without the cache, to have the
// errors that it would have had. A precompiled header does not keep those which clang defers
// until a function is called from device code, and a later job then fails in their place.
func (c *Cache) Doubts(g job.Graph, results []job.Result) bool {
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

func (c *Cache) answer(ctx context.Context, j *job.Job) job.Result {
	started := time.Now()
	key, err := c.key(j)
	if err != nil {
		if slices.ContainsFunc(j.Inputs, c.isVolatile) || j.Parse != nil {
			c.explain(j, "it is not kept, since an option or an input may reach what cannot be watched")
			c.markVolatile(j)
		}
		return c.run(ctx, j)
	}
	e, err := c.lookUp(key, j)
	if err == nil {
		err = c.restore(j, e)
	}
	if err == nil {
		c.seen.Store(j.Title(), e.Seen)
		return job.Result{Ran: true, Reused: true, Stdout: e.Stdout, Stderr: e.Stderr}
	} else if errors.Is(err, os.ErrNotExist) {
		err = errors.New("its input or its arguments are new")
	}
	c.explain(j, "it runs, since %v", err)
	if j.Parse == nil {
		result := c.run(ctx, j)
		c.keep(key, j, result, nil)
		return result
	}
	p := c.runPass(ctx, j, started)
	if p.err != nil || p.volatile {
		c.explain(j, "it is not kept: %v", cmp.Or(p.err, errVolatile))
		c.markVolatile(j)
	} else {
		c.seen.Store(j.Title(), p.seen)
		c.keep(key, j, p.Result, p.seen)
	}
	return p.Result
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

func (c *Cache) isTemporary(path string) bool { return strings.HasPrefix(path, c.Scratch+"/") }

var errUnfit = errors.New("not for the cache")

// key covers what a job is told and what it is given. What a pass finds by itself is in the entry.
func (c *Cache) key(j *job.Job) (digest, error) {
	if !j.Repeatable || len(j.Outputs) == 0 || slices.ContainsFunc(j.Inputs, c.isVolatile) ||
		slices.ContainsFunc(j.Outputs, func(path string) bool { return !c.isTemporary(path) }) {
		return digest{}, errUnfit
	}
	parts := []any{j.Context, fmt.Sprintf("%#v", j.Step), j.Stdout, j.Outputs, j.Inputs, c.describe(j.Argv)}
	for _, input := range j.Inputs {
		contents, err := c.digestOf(input)
		if err != nil {
			return digest{}, err
		}
		parts = append(parts, contents[:])
	}
	return c.hash(parts...), nil
}

func (c *Cache) hash(parts ...any) digest { return c.hashAnywhere(c.Dir, parts) }

// hashAnywhere is for what does not depend on the working folder.
func (c *Cache) hashAnywhere(parts ...any) digest {
	return sha256.Sum256([]byte(strings.ReplaceAll(fmt.Sprintf("%q%q", c.world, parts), filepath.Base(c.Scratch), "")))
}

func hashOf(parts ...any) digest { return sha256.Sum256(fmt.Appendf(nil, "%q", parts)) }

// describe adds the stamps of the files that arguments name, such as the program, a
// library of bitcode or a list for a sanitizer. The last argument is an input or an output.
func (c *Cache) describe(argv []string) (words []string) {
	for i, word := range argv {
		words = append(words, word)
		_, value, _ := strings.Cut(word, "=")
		for _, path := range []string{word, value} {
			if path == "" || path[0] == '-' || i == len(argv)-1 || c.isTemporary(path) {
				continue
			}
			if s := stampOf(path); s.isFile() {
				words = append(words, fmt.Sprint(s))
			}
		}
	}
	return words
}

func (c *Cache) digestOf(path string) (digest, error) {
	if known, ok := c.contents.Load(path); ok {
		return known.(digest), nil
	}
	s := stampOf(path)
	switch {
	case s.Type.IsDir(): // of a toolkit, whose files are observed
		return digest{}, nil
	case !s.isFile(): // a pipe can be read only once
		return digest{}, errUnfit
	}
	return c.disk.digest(path, s)
}

func (c *Cache) lookUp(key digest, j *job.Job) (entry, error) {
	e, err := c.store.entry(key)
	for i := 0; err == nil && i < len(e.Seen); i++ {
		err = c.change(e.Seen[i], j.Parse.Inodes, strings.Clone)
	}
	return e, err
}

func (c *Cache) restore(j *job.Job, e entry) error {
	for i, output := range j.Outputs {
		if err := c.store.restore(e.Outputs[i], output); err != nil {
			return err
		}
	}
	for i, output := range j.Outputs {
		c.contents.Store(output, e.Outputs[i].Name)
	}
	return nil
}

// keep stores what a job did, unless that has the name of this build's temporary folder in it.
func (c *Cache) keep(key digest, j *job.Job, r job.Result, seen []observation) {
	scratch := c.scratchName()
	if !r.Succeeded() || bytes.Contains(r.Stdout, scratch) || bytes.Contains(r.Stderr, scratch) {
		return
	}
	e := entry{Seen: seen, Stdout: r.Stdout, Stderr: r.Stderr}
	for _, output := range j.Outputs {
		b, err := c.store.putFile(output, scratch)
		if err != nil {
			return
		}
		c.contents.Store(output, b.Name)
		e.Outputs = append(e.Outputs, b)
	}
	_ = c.store.putEntry(key, e)
}

func (c *Cache) scratchName() []byte { return []byte(filepath.Base(c.Scratch)) }
