package preamble

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"goffload/driver/internal/cache/inputs"
	"goffload/driver/internal/cache/store"
	"goffload/driver/internal/depfile"
	"goffload/driver/internal/job"
)

// A draft is a header that is yet to be made.
type draft struct {
	prefix
	after      header
	text       []byte
	flags      []string
	quoteDir   string
	isRelative bool
}

// An entry is what became of a draft. It holds while its manifests do.
type entry struct {
	Manifests []inputs.Manifest
	Unfit     string // why it is not to be used, if it is not

	Text, AST      store.Blob
	Emitted        string
	Listed         []string
	Stdout, Stderr []byte
}

var errEarly = errors.New("it is new or has just been edited")

// extend returns a header with more text.
func (r *Runner) extend(ctx context.Context, j *job.Job, h header, p prefix) (header, error) {
	d, key := r.draft(j, h, p)
	e, err := r.find(key, j)
	if err != nil && (p.isRare || p.isOwn && e.Manifests != nil) && !r.hasSettled(key, e) {
		return h, errEarly
	}
	if err != nil {
		e, err = r.makeOnce(ctx, key, j, d)
	}
	if err != nil || e.Unfit != "" {
		return h, cmp.Or(err, errors.New(e.Unfit))
	}
	if err := r.checkWayIn(p, e.Manifests[0]); err != nil {
		return h, err
	}
	return r.join(d, e)
}

func (r *Runner) draft(j *job.Job, h header, p prefix) (draft, store.Digest) {
	d := draft{prefix: p, after: h}
	d.text, d.quoteDir = p.text()
	if d.text == nil {
		d.text = []byte("// The prelude alone.\n")
	}
	if d.quoteDir != "" {
		d.flags = []string{"-iquote", d.quoteDir}
	}
	dirs := slices.Concat([]string{d.quoteDir}, j.Parse.UserDirs, j.Parse.QuoteDirs)
	isRelative := func(path string) bool { return path != "" && !filepath.IsAbs(path) }
	d.isRelative = p.isOwn && j.Parse.HidesPaths && slices.ContainsFunc(dirs, isRelative)
	// With only absolute paths in it, it serves any working folder where its manifest holds.
	context := strings.ReplaceAll(j.Context, "-dir="+r.Dir+`"`, "")
	if d.isRelative {
		context = r.Dir + j.Context
	}
	flags := r.Tracker.Describe(slices.Concat([]string{j.Clang.Program}, j.Clang.Shared, []string{j.Parse.Type}))
	return d, r.Store.Key("header", context, flags, j.Clang.Depfile.OmitsSystem(), h.path, d.flags, d.text)
}

// join returns the header that a draft continues, with what has been made of that.
func (r *Runner) join(d draft, e entry) (header, error) {
	h, main := d.after, r.Store.Path(e.Text.Name)
	var through []string
	for _, path := range d.through {
		through = append(through, depfile.Name(path))
	}
	listed := e.Listed
	switch at := slices.Index(listed, depfile.Name(main)); {
	case at >= 0 && h.path == "":
		h.main = listed[at]
		listed = slices.Insert(listed, at+1, through...)
	case at >= 0:
		listed = slices.Replace(listed, at, at+1, through...)
	}
	h.stacks = map[string]string{}
	maps.Copy(h.stacks, d.after.stacks)
	for i, in := range d.includes {
		h.stacks[fmt.Sprintf("In file included from %s:%d:\n", main, i+1)] = in.from
	}
	warnings, isTrue := h.messages(e.Stderr)
	if !isTrue {
		return h, errors.New("its warnings would be printed otherwise")
	}
	h.path, h.skip, h.warnings, h.emitted = r.Store.Path(e.AST.Name), d.skip, warnings, e.Emitted
	h.manifests = slices.Concat(h.manifests, e.Manifests)
	h.listed, h.printed = slices.Concat(h.listed, listed), slices.Concat(h.printed, e.Stdout)
	h.text, h.quoting = slices.Concat(h.text, d.text), slices.Concat(d.flags, h.quoting)
	h.isOwn, h.isRelative = h.isOwn || d.isOwn, h.isRelative || d.isRelative
	return h, nil
}

// hasSettled reports whether a header has been wanted before, with its files as they are now.
// One that is being edited is not worth making.
func (r *Runner) hasSettled(key store.Digest, stale entry) bool {
	var stamps []inputs.Stamp
	for _, m := range stale.Manifests {
		for _, f := range m.Files {
			stamps = append(stamps, inputs.StampOf(f.Path))
		}
	}
	topic, state := fmt.Sprint("wanted ", key), fmt.Sprint(store.Hash(fmt.Sprint(stamps)))
	if r.Store.Noted(topic) == state {
		return true
	}
	r.Store.Note(topic, state)
	return false
}

// find returns a stale entry too, with the error.
func (r *Runner) find(key store.Digest, j *job.Job) (e entry, err error) {
	if err := r.Store.Load(key, &e); err != nil {
		return entry{}, err
	}
	if err := r.Tracker.Change(e.Manifests, j.Parse.Inodes); err != nil || e.Unfit != "" {
		return e, err
	}
	return e, cmp.Or(r.Store.Verify(e.Text), r.Store.Verify(e.AST)) // clang would trust them
}

// makeOnce has builds that need the same header wait for one of them to make it.
func (r *Runner) makeOnce(ctx context.Context, key store.Digest, j *job.Job, d draft) (entry, error) {
	text, err := r.Store.Put(d.text) // this also shows that the store can be written
	if err != nil {
		return entry{}, err
	}
	held, err := r.Store.Lock(ctx, key)
	if err != nil {
		return entry{}, err
	}
	defer held.Release()
	e, err := r.find(key, j)
	if err == nil {
		return e, nil
	}
	e, err = r.make(ctx, j, d, text)
	if err != nil {
		return e, err
	}
	return e, r.Store.Save(key, e)
}

// jobFor returns a run of clang over a draft, with the flags that a pass shares.
func (d draft) jobFor(j *job.Job, name string, c job.Clang) *job.Job {
	c.Program, c.Type = j.Clang.Program, j.Parse.Type
	c.Shared = slices.Concat(d.flags, c.Shared, j.Clang.Shared)
	return &job.Job{Name: name, Source: j.Source, Target: j.Target, Parse: j.Parse, Clang: c, Outputs: []string{c.Output}}
}

func (r *Runner) make(ctx context.Context, j *job.Job, d draft, text store.Blob) (entry, error) {
	checked, unfit, err := r.check(ctx, j, d)
	if err != nil || unfit != nil {
		return entry{Manifests: checked, Unfit: fmt.Sprint(unfit)}, err
	}
	ast := j.Outputs[0] + ".pch"
	// Times are left out, since it is the manifest that says whether the header holds.
	own := append(d.after.flags(), "-S", "-emit-llvm", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp")
	// Templates are instantiated at the end of a source, which may declare more for them
	// to find. Those that the prelude uses are known to need nothing more.
	isUsers := func(name string) bool { return !strings.HasPrefix(name, "__goffload") }
	isOurs := d.includes == nil && !slices.ContainsFunc(j.Parse.Forced, isUsers)
	if isOurs {
		own = append(own, "-fpch-instantiate-templates")
	}
	rule := job.Depfile{Option: cmp.Or(j.Clang.Depfile.Option, "-MD"), Path: ast + ".d"}
	precompile := d.jobFor(j, "precompile headers", job.Clang{Own: own, Output: ast, Depfile: rule, Source: r.Store.Path(text.Name)})
	precompile.Keeps = j.Keeps
	run := r.Tracker.Watch(ctx, r.Execute, precompile, time.Now(), d.after.manifests)
	defer os.Remove(ast) //nolint:errcheck // it goes with the temporary folder
	switch err := run.Untracked; {
	case d.isOwn && errors.Is(err, job.ErrReported), run.Succeeded() && bytes.Contains(run.Stderr, []byte("[-Wnvcc-compat]")):
		return entry{Manifests: checked, Unfit: "it has an error, or needs an edit for nvcc's dialect"}, nil
	case errors.Is(err, inputs.ErrVolatile):
		return entry{Manifests: run.Manifests, Unfit: err.Error()}, nil
	case err != nil:
		return entry{}, err
	}
	e := entry{Manifests: run.Manifests, Text: text, Listed: run.Listed, Stdout: run.Stdout, Stderr: run.Stderr}
	if !isOurs {
		e.Emitted, err = r.compareCode(ctx, j, d, ast)
	}
	if errors.Is(err, errOtherCode) {
		return entry{Manifests: slices.Concat(checked, run.Manifests), Unfit: err.Error()}, nil
	}
	if err == nil {
		e.AST, err = r.Store.PutFile(ast)
	}
	return e, err
}
