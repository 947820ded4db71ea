package cache

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"goffload/driver/internal/depfile"
	"goffload/driver/internal/job"
	"goffload/driver/internal/lock"
	"goffload/driver/internal/pch"
	"goffload/internal/lazy"
)

// A header is a precompiled one, with those that it continues: CUDA's prelude, which all sources share, and a source's prefixes.
type header struct {
	path    string
	skip    int // the bytes of the source that it covers
	seen    []observation
	listed  []string // for the depfile
	main    string   // what stands for the source among those
	printed []byte
	// text and quoting are the source and the flags that it was made from.
	text    []byte
	quoting []string

	warnings   []byte
	stacks     []string // pairs of how clang says that it has come to a file, with the header and without
	isOwn      bool     // it has headers of the project's
	isRelative bool     // of which some may be found from the working folder
}

// The outputs of a header's entry, which has none if the header is not to be used.
const (
	headerText = iota
	headerAST
	headerDepfile
)

// runPass starts from a precompiled header if it can, and otherwise from nothing.
func (c *Cache) runPass(ctx context.Context, j *job.Job, started time.Time) (w watched) {
	// The project's headers are not tried again for a source that they have once failed.
	topic := fmt.Sprint("needs its own headers ", c.hash(j.Argv))
	h := c.headerFor(ctx, j, c.Noted(topic) == "")
	plain := func() watched {
		w := c.watch(ctx, j, started, header{})
		if h.isOwn && w.Succeeded() {
			c.explain(j, "it could not use the project's precompiled headers")
			c.Note(topic, "yes")
		}
		return w
	}
	if h.path == "" {
		return plain()
	}
	w = c.watch(ctx, j.With(append(h.flags(), "-Xclang", fmt.Sprintf("-preamble-bytes=%d,1", h.skip))...), started, h)
	stderr, isTrue := h.messages(w.Stderr)
	switch w.Stderr = stderr; {
	case ctx.Err() != nil:
		return w
	case !isTrue, bytes.Contains(stderr, []byte(c.store.dir)), bytes.Contains(stderr, []byte("<built-in>")): // in an include stack
		return plain()
	case bytes.Contains(stderr, []byte(pch.UnmatchedPop)), h.isRelative && bytes.Contains(stderr, []byte(c.Dir+"/")):
		return plain()
	case !w.Succeeded():
		return c.confirm(j.Source, w, plain)
	case h.complete(j, w) != nil:
		return plain()
	}
	w.seen = append(w.seen, h.seen...)
	return w
}

var placedLine = lazy.Regexp(`(?m)^(?:\x1b\[[0-9;]*m)*([^ \n\x1b][^\n:]*):\d+:(?:\d+:)? `)

// messages returns what the pass would have printed without the header. Clang leaves out an include stack
// that is the same as the one before, so it reports false if the two parts meet in one file.
func (h header) messages(own []byte) (all []byte, isTrue bool) {
	earlier, later := placedLine().FindAllSubmatch(h.warnings, -1), placedLine().FindSubmatch(own)
	own = []byte(strings.NewReplacer(h.stacks...).Replace(string(own)))
	return slices.Concat(h.warnings, own), earlier == nil || later == nil || !bytes.Equal(earlier[len(earlier)-1][1], later[1])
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
func (c *Cache) confirm(source string, w watched, plain func() watched) watched {
	shared, _ := c.failures.LoadOrStore(source, &failure{})
	f := shared.(*failure)
	f.Lock()
	defer f.Unlock()
	if f.confirmed != nil && bytes.Equal(f.confirmed, withoutSummary(w.Stderr)) {
		return w
	}
	if w = plain(); errors.Is(w.Err, job.ErrReported) {
		f.confirmed = withoutSummary(w.Stderr)
	}
	return w
}

// withoutSummary drops the count of errors, which names the architecture.
func withoutSummary(stderr []byte) []byte {
	text, _, _ := bytes.Cut(stderr, []byte(" generated when compiling for "))
	return text
}

// complete adds the header's share to the pass's depfile and to what it printed.
func (h header) complete(j *job.Job, w watched) error {
	if len(w.listed) == 0 {
		return errUnfit
	}
	if j.Parse.Depfile != "" {
		listed := slices.Concat(h.listed, w.listed[1:])
		if at := slices.Index(listed, h.main); at >= 0 {
			listed[at] = w.listed[0]
		}
		if err := os.WriteFile(j.Parse.Depfile, depfile.Write([]string{depfile.Target}, listed, false), 0o666); err != nil {
			return err
		}
	}
	if j.Stdout == "" {
		return nil
	}
	f, err := os.OpenFile(j.Stdout, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(h.printed)
	return errors.Join(err, f.Close())
}

// headerFor returns the longest header that will do.
func (c *Cache) headerFor(ctx context.Context, j *job.Job, takesOwn bool) (h header) {
	if !j.Parse.Precompile {
		return h
	}
	all := prefixes(j.Argv[len(j.Argv)-1], j.Parse)
	if j.Parse.Prelude {
		all = slices.Insert(all, 0, prefix{})
	}
	for _, p := range all {
		if p.isOwn && !takesOwn {
			break
		}
		longer, err := c.extend(ctx, j, h, p)
		if errors.Is(err, job.ErrReported) && !p.isOwn { // so will the pass fail, and it would only have to be confirmed
			return header{}
		} else if err != nil {
			c.explain(j, "%s not precompiled: %v", p, err)
			break
		}
		h = longer
	}
	return h
}

// A draft is a header that is yet to be made.
type draft struct {
	prefix
	after      header
	text       []byte
	flags      []string
	quoteDir   string
	isRelative bool
}

var errEarly = errors.New("it is new or has just been edited")

// extend returns a header with more text.
func (c *Cache) extend(ctx context.Context, j *job.Job, h header, p prefix) (header, error) {
	d := draft{prefix: p, after: h}
	if d.text, d.quoteDir = p.text(); d.text == nil {
		d.text = []byte("// The prelude alone.\n")
	}
	if d.quoteDir != "" {
		d.flags = []string{"-iquote", d.quoteDir}
	}
	// With only absolute paths in it, it serves any working folder where its observation holds.
	context := strings.ReplaceAll(j.Context, "-dir="+c.Dir+`"`, "")
	isRelative := func(path string) bool { return path != "" && !filepath.IsAbs(path) }
	if d.isRelative = p.isOwn && j.Parse.HidesPaths && slices.ContainsFunc(slices.Concat([]string{d.quoteDir}, j.Parse.UserDirs, j.Parse.QuoteDirs), isRelative); d.isRelative {
		context = c.Dir + j.Context
	}
	key := c.hashAnywhere("header", context, c.describe(j.Parse.Argv), j.Parse.OmitsSystem, h.path, d.flags, d.text)
	e, err := c.findHeader(key, j)
	if err != nil && (p.isRare || p.isOwn && e.Seen != nil) && !c.hasSettled(key, e) {
		return h, errEarly
	} else if err != nil {
		e, err = c.makeHeaderOnce(ctx, key, j, d)
	}
	if err != nil || e.Outputs == nil {
		return h, cmp.Or(err, errors.New(string(e.Stderr)))
	}
	if err := c.checkWayIn(p, e.Seen[0]); err != nil {
		return h, err
	}
	var rule strings.Builder
	err = c.store.read(e.Outputs[headerDepfile], &rule)
	main := c.store.path(e.Outputs[headerText].Name)
	listed := depfile.Read(rule.String())
	var through []string
	for _, path := range p.through {
		through = append(through, depfile.Name(path))
	}
	if at := slices.Index(listed, depfile.Name(main)); h.path == "" && at >= 0 {
		h.main, listed = listed[at], slices.Insert(listed, at+1, through...)
	} else if at >= 0 {
		listed = slices.Replace(listed, at, at+1, through...)
	}
	h.stacks = slices.Clone(h.stacks)
	for i, in := range p.includes {
		h.stacks = append(h.stacks, fmt.Sprintf("In file included from %s:%d:\n", main, i+1), in.from)
	}
	warnings, isTrue := h.messages(e.Stderr)
	if !isTrue {
		return h, errors.New("its warnings would be printed otherwise")
	}
	h.path, h.skip, h.warnings = c.store.path(e.Outputs[headerAST].Name), p.skip, warnings
	h.seen, h.listed, h.printed = slices.Concat(h.seen, e.Seen), slices.Concat(h.listed, listed), slices.Concat(h.printed, e.Stdout)
	h.text, h.quoting = slices.Concat(h.text, d.text), slices.Concat(d.flags, h.quoting)
	h.isOwn, h.isRelative = h.isOwn || p.isOwn, h.isRelative || d.isRelative
	return h, err
}

// hasSettled reports whether a header has been wanted before, with its files as they are now. One that is being edited is not worth making.
func (c *Cache) hasSettled(key digest, stale entry) bool {
	var stamps []stamp
	for _, o := range stale.Seen {
		for _, f := range o.Files {
			stamps = append(stamps, stampOf(f.Path))
		}
	}
	topic, state := fmt.Sprint("wanted ", key), fmt.Sprint(c.hashAnywhere(fmt.Sprint(stamps)))
	if c.Noted(topic) == state {
		return true
	}
	c.Note(topic, state)
	return false
}

// checkWayIn makes sure that it does not matter to a header that those which lead to it have not been entered.
func (c *Cache) checkWayIn(p prefix, seen observation) error {
	for i, path := range p.through {
		outer := stampOf(path).identity()
		for _, f := range seen.Files {
			isMentioned := false
			if p.guards[i] != "" && !c.isSystem(f.Path) {
				text, err := os.ReadFile(f.Path)
				isMentioned = err != nil || bytes.Contains(text, []byte(p.guards[i]))
			}
			if isMentioned || stampOf(f.Path).identity() == outer {
				return fmt.Errorf("%s depends on %s, which includes it", f.Path, path)
			}
		}
	}
	return nil
}

func (c *Cache) isSystem(path string) bool {
	return strings.HasPrefix(path, "/usr/") || strings.HasPrefix(path, c.Root+"/")
}

func (c *Cache) findHeader(key digest, j *job.Job) (entry, error) {
	e, err := c.lookUp(key, j)
	for _, b := range e.Outputs {
		if err == nil {
			err = c.store.read(b, io.Discard) // clang would trust it
		}
	}
	return e, err
}

// makeHeaderOnce has builds that need the same header wait for one of them to make it.
func (c *Cache) makeHeaderOnce(ctx context.Context, key digest, j *job.Job, d draft) (entry, error) {
	main, err := c.store.putBlob(bytes.NewReader(d.text)) // this also shows that the store can be written
	if err != nil {
		return entry{}, err
	}
	held, err := lock.Take(ctx, filepath.Join(c.store.dir, fmt.Sprintf("%02x.lock", key[0])))
	if err != nil {
		return entry{}, err
	}
	defer held.Release()
	e, err := c.findHeader(key, j)
	if err == nil {
		return e, nil
	}
	if e, err = c.makeHeader(ctx, j, d, main); err != nil {
		return e, err
	}
	return e, c.store.putEntry(key, e)
}

// makeHeader gives an entry with no outputs, and the reason, for one that is not to be used.
func (c *Cache) makeHeader(ctx context.Context, j *job.Job, d draft, main blob) (entry, error) {
	checked, unfit, err := c.checkHeader(ctx, j, d)
	if err != nil || unfit != nil {
		return entry{Seen: checked, Stderr: fmt.Append(nil, unfit)}, err
	}
	h := d.after
	parse, ast := *j.Parse, j.Outputs[0]+".pch"
	parse.Depfile, parse.Travels = ast+".d", false
	flags := []string{
		// Times are left out, since it is the observation that says whether the header holds.
		"-S", "-emit-llvm", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp", "-o", ast,
		parse.DepfileOption(), "-MF", parse.Depfile, "-MT", depfile.Target, c.store.path(main.Name),
	}
	// Templates are instantiated at the end of a source, which may declare more for them
	// to find. Those that the prelude uses are known to need nothing more.
	if d.includes == nil && !slices.ContainsFunc(parse.Forced, func(name string) bool { return !strings.HasPrefix(name, "__goffload") }) {
		flags = append([]string{"-fpch-instantiate-templates"}, flags...)
	}
	w := c.watch(ctx, &job.Job{
		Name: "precompile headers", Source: j.Source, Target: j.Target, Parse: &parse,
		Argv: slices.Concat(parse.Argv[:1], d.flags, parse.Argv[1:], h.flags(), flags), Outputs: []string{ast}, Keeps: j.Keeps,
	}, time.Now(), h)
	defer os.Remove(ast) //nolint:errcheck // it goes with the temporary folder
	switch {
	case d.isOwn && errors.Is(w.err, job.ErrReported), w.err == nil && bytes.Contains(w.Stderr, []byte("[-Wnvcc-compat]")):
		return entry{Seen: checked, Stderr: []byte("it has an error, or needs an edit for nvcc's dialect")}, nil
	case w.err != nil || w.volatile:
		return entry{Seen: w.seen, Stderr: []byte(errVolatile.Error())}, w.err
	}
	e := entry{Seen: w.seen, Stdout: w.Stdout, Stderr: w.Stderr}
	tree, errAST := c.store.putFile(ast, c.scratchName())
	rule, errRule := c.store.putBlob(bytes.NewReader(depfile.Write([]string{depfile.Target}, w.listed, false)))
	e.Outputs = []blob{headerText: main, headerAST: tree, headerDepfile: rule}
	return e, cmp.Or(errAST, errRule)
}
