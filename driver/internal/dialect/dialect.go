// Package dialect has clang accept the CUDA that nvcc accepts.
//
// Each difference that no header can hide is a row in rules.go: a flag, or an edit to the text. Clang's
// own diagnostics say where an edit is needed, so code that clang accepts is never changed. A pass that
// has such a diagnostic is run again, and reads an edited copy in the place of the file, under the
// file's name and with its lines and columns. So the edits follow from the files that the pass reads,
// and the cache and the depfile need not know of them.
package dialect

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goffload/driver/internal/job"
)

// maxRuns bounds a chain of edits in which each uncovers the need for the next.
const maxRuns = 12

// Accept returns an executor in front of run. It writes its copies in the scratch folder.
func Accept(scratch string, run job.Executor) job.Executor {
	return func(ctx context.Context, j *job.Job) job.Result {
		result := run(ctx, j)
		if j.Dialect == nil || len(result.Stderr) == 0 {
			return result
		}
		p := newPass(*j.Dialect)
		edited := j
		for runs := 1; runs < maxRuns && ctx.Err() == nil && p.apply(result); runs++ {
			flags, err := p.writeCopies(scratch)
			if err != nil {
				return job.Result{Ran: true, Err: err}
			}
			edited = j.With(append(flags, p.flags...)...)
			result = run(ctx, edited.With("-ferror-limit=0", "-Wno-fatal-errors"))
		}
		if edited != j && !result.Succeeded() && ctx.Err() == nil { // for as many errors as the user wants
			result = run(ctx, edited)
		}
		result.Stderr = p.report(result)
		return result
	}
}

// A pass holds what has been done for one.
type pass struct {
	job.Dialect
	byPath map[string]*file // nil for one that cannot be read
	files  []*file
	infos  []os.FileInfo

	guests   []*guest
	broken   []brokenTemplate
	flags    []string
	warnings []string
	// reasons has the rule behind the edits on a line.
	reasons map[place]*rule
}

func newPass(d job.Dialect) *pass {
	return &pass{Dialect: d, byPath: map[string]*file{}, reasons: map[place]*rule{}}
}

// open returns the same file for each of its names, as clang does.
func (p *pass) open(path string) *file {
	if f, known := p.byPath[path]; known {
		return f
	}
	p.byPath[path] = nil
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || strings.Contains(path, ";") { // which -remap-file cannot take
		return nil
	}
	if i := slices.IndexFunc(p.infos, func(other os.FileInfo) bool { return os.SameFile(info, other) }); i >= 0 {
		p.byPath[path] = p.files[i]
	} else if text, err := os.ReadFile(path); err == nil {
		p.byPath[path] = newFile(path, text)
		p.files, p.infos = append(p.files, p.byPath[path]), append(p.infos, info)
	}
	return p.byPath[path]
}

// cursors returns the tokens at a message's places.
func (p *pass) cursors(m message) (cursors []cursor) {
	for _, at := range m.places {
		if f := p.open(at.path); f != nil {
			if c := f.locate(at.line, at.column); c.valid() {
				cursors = append(cursors, c)
			}
		}
	}
	return cursors
}

func (p *pass) isSystem(path string) bool {
	return slices.ContainsFunc(p.SystemDirs, func(dir string) bool {
		return strings.HasPrefix(filepath.Clean(path), filepath.Clean(dir)+"/")
	})
}

func (p *pass) addFlags(flags ...string) {
	if !slices.Contains(p.flags, flags[0]) {
		p.flags = append(p.flags, flags...)
	}
}

func (p *pass) changes() int {
	total := len(p.flags)
	for _, f := range p.files {
		total += f.changes
	}
	return total
}

// apply makes the edits that a run's diagnostics call for, and reports whether any is new.
func (p *pass) apply(result job.Result) bool {
	var findings []finding
	for _, d := range parseDiagnostics(result.Stderr) {
		if d.isError || isRedeclarationWarning(d) {
			findings = append(findings, p.find(d))
		}
	}
	start := p.changes()
	for _, f := range findings {
		if p.trapGuest(f) {
			continue
		}
		for _, r := range matching(f.diagnostic) {
			before := p.changes()
			if r.edit != nil {
				r.edit(p, f)
			}
			if p.changes() > before {
				p.reasons[f.line()] = r
				break
			}
		}
	}
	if p.changes() == start { // else the errors that are left may follow from those
		for _, f := range findings {
			if f.isError {
				p.setAside(f)
			}
		}
	}
	return p.changes() > start
}

// A finding is a diagnostic with its places as tokens. They are looked up before an edit can move them.
type finding struct {
	diagnostic
	at     []cursor
	noteAt [][]cursor
}

func (p *pass) find(d diagnostic) finding {
	f := finding{diagnostic: d, at: p.cursors(d.message)}
	for _, note := range d.notes {
		f.noteAt = append(f.noteAt, p.cursors(note))
	}
	return f
}

// noted returns the places of each note that has some words in it.
func (f finding) noted(words string) (places [][]cursor) {
	for i, note := range f.notes {
		if strings.Contains(note.text, words) {
			places = append(places, f.noteAt[i])
		}
	}
	return places
}

func (d diagnostic) line() place {
	if len(d.places) == 0 {
		return place{}
	}
	return place{path: d.places[0].path, line: d.places[0].line}
}

// writeCopies returns the flags that have clang read them.
func (p *pass) writeCopies(scratch string) (flags []string, err error) {
	dir, err := os.MkdirTemp(scratch, "edited")
	if err != nil {
		return nil, err
	}
	for i, f := range p.files {
		if len(f.edits) == 0 {
			continue
		}
		path := filepath.Join(dir, fmt.Sprint(i))
		if err := os.WriteFile(path, f.render(), 0o666); err != nil {
			return nil, err
		}
		flags = append(flags, "-Xclang", "-remap-file", "-Xclang", f.path+";"+path)
	}
	return flags, nil
}

// report returns what the last run printed, less the warnings that only this package asked for.
// Where nvcc would have accepted what is left, it says so.
func (p *pass) report(result job.Result) []byte {
	var out strings.Builder
	advised := map[*rule]bool{}
	for _, d := range parseDiagnostics(result.Stderr) {
		if isRedeclarationWarning(d) {
			continue
		}
		out.WriteString(p.restore(d))
		if r := p.explanation(d); r != nil && !advised[r] {
			advised[r] = true
			fmt.Fprintf(&out, "goffload: note: nvcc accepts %s; to suit both compilers, %s\n", r.accepts, r.advice)
		}
	}
	if !p.Quiet && result.Succeeded() {
		out.WriteString(strings.Join(p.warnings, ""))
	}
	return []byte(out.String())
}

func (p *pass) explanation(d diagnostic) *rule {
	if !d.isError {
		return nil
	}
	rules := matching(d)
	if i := slices.IndexFunc(rules, func(r *rule) bool { return r.certain }); i >= 0 {
		return rules[i]
	}
	return p.reasons[d.line()]
}
