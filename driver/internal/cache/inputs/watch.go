package inputs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"goffload/driver/internal/depfile"
	"goffload/driver/internal/job"
	"goffload/internal/lazy"
)

// A Run is one of clang's front end, with what it read.
type Run struct {
	job.Result
	Manifests []Manifest
	// Untracked is why those do not account for the result, if they do not.
	Untracked error
	// Listed is what its depfile has after any precompiled header's files, still escaped.
	Listed []string
}

// ErrVolatile is why some texts may give another result each time.
var ErrVolatile = errors.New("it asks for the time, or for a file that cannot be watched")

var errUnknown = errors.New("clang has not said what it read")

// Watch runs a pass, and has clang tell its include path and the files that it read.
// If the pass starts from precompiled headers, before has their manifests.
func (t *Tracker) Watch(ctx context.Context, run job.Executor, j *job.Job, started time.Time, before []Manifest) (w Run) {
	parse, main, precompiled := j.Parse, j.Clang.Source, before != nil
	watched, graph := j.With("-Xclang", "-v"), j.Outputs[0]+".dot"
	switch {
	case j.Clang.Depfile.Path == "":
		watched.Clang.Depfile = job.Depfile{Option: "-MD", Path: j.Outputs[0] + ".d"}
	case j.Clang.Depfile.OmitsSystem():
		watched = watched.With("-Xclang", "-dependency-dot", "-Xclang", graph)
	}
	r := reading{started: started, args: j.Clang.Shared, forced: parse.Forced, before: before}
	w.Result = run(ctx, watched)
	w.Stderr, r.dirs = cutIncludePath(w.Stderr)
	if !w.Succeeded() || r.dirs == nil {
		w.Untracked = cmp.Or(w.Err, errUnknown)
		return w
	}

	text, err := os.ReadFile(watched.Clang.Depfile.Path)
	w.Listed = depfile.Read(string(text))
	if precompiled {
		w.Listed = w.Listed[max(0, slices.Index(w.Listed, depfile.Name(main))):]
	}
	for _, word := range w.Listed {
		r.files = append(r.files, depfile.Unescape(word))
	}
	if err == nil && j.Clang.Depfile.OmitsSystem() {
		err = r.addGraph(graph, cmp.Or(parse.Sysroot, "/"), precompiled)
	}
	// These are known by their contents already.
	isGiven := func(path string) bool { return t.IsTemporary(path) || strings.HasPrefix(path, t.Store) }
	r.files = slices.DeleteFunc(r.files, isGiven)
	if err == nil && isGiven(main) {
		r.given, err = os.ReadFile(main)
	}
	m, errRecording := t.record(r)
	w.Manifests, w.Untracked = []Manifest{m}, cmp.Or(err, errRecording)
	return w
}

// cutIncludePath removes what -v has the front end print, and returns the folders in it.
func cutIncludePath(stderr []byte) (rest []byte, dirs []string) {
	before, report, found := bytes.Cut(stderr, []byte("clang -cc1 version "))
	if !found {
		return stderr, nil
	}
	report, after, found := bytes.Cut(report, []byte("End of search list.\n"))
	if !found {
		return stderr, nil
	}
	dirs = []string{}
	listing := false
	for line := range strings.Lines(string(report)) {
		line = strings.TrimSuffix(line, "\n")
		if missing, ok := strings.CutPrefix(line, `ignoring nonexistent directory "`); ok {
			dirs = append(dirs, strings.TrimSuffix(missing, `"`))
		}
		if duplicate, ok := strings.CutPrefix(line, `ignoring duplicate directory "`); ok { // a link may not stay one
			dirs = append(dirs, strings.TrimSuffix(duplicate, `"`))
		}
		listing = listing || strings.HasPrefix(line, "#include ")
		if listing && strings.HasPrefix(line, " ") {
			dirs = append(dirs, line[1:])
		} else if strings.Contains(line, "warning: ") || strings.Contains(line, "error: ") { // about one of the folders
			before = append(slices.Clip(before), line+"\n"...)
		}
	}
	if slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasSuffix(dir, ")") }) { // a header map or a framework
		dirs = nil
	}
	return slices.Concat(before, after), dirs
}

var graphLabel = lazy.Regexp(`(?m)label="(.*)"\];$`)

// addGraph adds the system's headers, which -MMD leaves out of the depfile. The graph
// has them, though without the system's root, and only if some file includes them.
func (r *reading) addGraph(path, sysroot string, precompiled bool) error {
	text, err := os.ReadFile(path)
	for _, m := range graphLabel().FindAllSubmatch(text, -1) {
		label := string(m[1])
		paths := slices.DeleteFunc([]string{label, sysroot + label}, func(path string) bool { return !StampOf(path).Exists() })
		if len(paths) == 0 {
			return errUnknown
		}
		r.files = append(r.files, paths...)
	}
	for _, name := range r.forced {
		if !precompiled && !slices.ContainsFunc(r.files, func(path string) bool { return strings.HasSuffix(path, depfile.Unescape(depfile.Name(name))) }) {
			return errUnknown
		}
	}
	return err
}
