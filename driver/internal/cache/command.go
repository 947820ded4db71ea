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

	"github.com/google/renameio/v2"

	"goffload/driver/internal/depfile"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
)

// A Command is the whole compile of one source, whose outcome any checkout on any machine can use if it would have the same.
// Its key and its entries have marks in place of folders. A key has several entries, so that two branches do not evict each other.
type Command struct {
	*Cache
	graph   job.Graph
	places  places
	key     digest
	outputs []output
	inodes  bool
}

type output struct {
	path      string
	isDepfile bool
}

// mostEntries are kept for a key.
const mostEntries = 6

// Command returns nil for a graph that links, or has a job that may do more than it says.
func (c *Cache) Command(g job.Graph) *Command {
	first := slices.IndexFunc(g, func(j job.Job) bool { return j.Parse != nil })
	if first < 0 {
		return nil
	}
	source := g[first].Source
	cmd := &Command{Cache: c, graph: g, places: c.placesOf(g, source)}
	cmd.inodes = g[first].Parse.Inodes && !slices.ContainsFunc(g, func(j job.Job) bool { return j.Step == job.Step(steps.NameRegions{}) })
	parts := []any{c.Variables}
	for _, p := range cmd.places {
		if p.isProjects {
			parts = append(parts, cmd.places.around(p))
		}
	}
	for _, tool := range c.Tools {
		parts = append(parts, c.identify(tool))
	}
	for _, j := range g {
		words, err := cmd.describeJob(&j, source)
		if err != nil {
			c.explain(&j, "the command as a whole is not kept: %v", err)
			return nil
		}
		for _, word := range words {
			parts = append(parts, cmd.places.hide(word))
		}
	}
	contents, err := c.digestOf(source)
	if cmd.key = hashOf(parts, contents); err != nil || cmd.outputs == nil {
		return nil
	}
	return cmd
}

// describeJob also notes its outputs.
func (cmd *Command) describeJob(j *job.Job, source string) (words []string, err error) {
	argv := j.Argv
	if install, ok := j.Step.(steps.Install); ok {
		argv = slices.Concat(install.Commands...)
	} else {
		words = slices.Concat([]string{j.Title(), j.Context, fmt.Sprintf("%#v", j.Step), j.Stdout}, j.Inputs, j.Outputs)
		isForeign := func(path string) bool {
			return path != source && !stampOf(path).Type.IsDir() && !slices.ContainsFunc(cmd.places, func(p place) bool { return !p.isProjects && strings.HasPrefix(path, p.path+"/") })
		}
		if j.Step == nil && !j.Repeatable || slices.ContainsFunc(j.Inputs, isForeign) || j.Source != source && j.Source != "" {
			return nil, errors.New("this job may use other files")
		}
		for _, path := range j.Outputs {
			if s := stampOf(path); path == steps.Stdout || s.exists() && !s.isFile() {
				return nil, errors.New("its output is no plain file")
			} else if _, isDepfile := j.Step.(steps.MergeDepfiles); !cmd.isTemporary(path) {
				cmd.outputs = append(cmd.outputs, output{path, isDepfile})
			}
		}
	}
	for _, word := range argv {
		_, value, _ := strings.Cut(word, "=")
		words = append(words, word)
		for _, path := range []string{word, value} {
			if path != "" && path[0] != '-' && path != source && !strings.HasPrefix(path, cmd.Root+"/") && !slices.Contains(j.Outputs, path) && stampOf(path).isFile() {
				words = append(words, cmd.identify(path))
			}
		}
	}
	return words, nil
}

// identify tells a tool from another. To share with other machines, that takes its contents, which are read once.
func (c *Cache) identify(path string) string {
	s := stampOf(path)
	if c.Remote == nil || !s.isFile() {
		return fmt.Sprint(s)
	}
	topic := fmt.Sprint("contents of ", s)
	known := c.Noted(topic)
	if known == "" {
		contents, err := c.disk.digest(path, s)
		if known = fmt.Sprint(contents, err); err == nil {
			c.Note(topic, known)
		}
	}
	return known
}

// Restore writes the command's outputs if it has them, and returns what it printed. It calls install before it looks at any header.
func (cmd *Command) Restore(ctx context.Context, install func(job.Graph) bool) (stderr string, ok bool) {
	installs := slices.DeleteFunc(slices.Clone(cmd.graph), func(j job.Job) bool { return j.Cleanup != job.RemoveNever })
	holding := func(entries []entry) int {
		if len(entries) == 0 || installs != nil && !install(installs) {
			return -1
		}
		installs, cmd.disk.stamps = nil, map[string]stamp{}
		defer func() { cmd.disk.stamps = nil }()
		return slices.IndexFunc(entries, cmd.holds)
	}
	entries, _ := cmd.store.entries(cmd.key) // what is damaged is made again
	if i := holding(entries); i >= 0 && cmd.write(entries[i]) == nil {
		cmd.explain(nil, "the command's outcome is in the cache")
		return cmd.places.show(string(entries[i].Stderr)), true
	}
	shared := cmd.Remote.entries(ctx, cmd.key)
	if i := holding(shared); i >= 0 && cmd.Remote.fetch(ctx, shared[i].Outputs, &cmd.store) && cmd.write(shared[i]) == nil {
		cmd.explain(nil, "the command's outcome is on the server")
		_ = cmd.store.putEntries(cmd.key, newestFirst(shared[i], entries))
		return cmd.places.show(string(shared[i].Stderr)), true
	}
	return "", false
}

func newestFirst(e entry, earlier []entry) []entry {
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(other entry) bool { return other.Reads == e.Reads && slices.Equal(other.Only, e.Only) })
	return append([]entry{e}, earlier[:min(len(earlier), mostEntries-1)]...)
}

func (cmd *Command) paths() (all []string) {
	for _, p := range cmd.places {
		if p.path != cmd.Scratch {
			all = append(all, p.path)
		}
	}
	return all
}

func (cmd *Command) holds(e entry) bool {
	isHere := func(path string) bool { return slices.Contains(cmd.paths(), path) }
	if i := slices.IndexFunc(e.Only, func(path string) bool { return !isHere(path) }); i >= 0 {
		cmd.explain(nil, "an outcome is only for %s, whose path is or may be in the object; -ffile-prefix-map takes that out", e.Only[i])
		return false
	}
	return len(e.Outputs) == len(cmd.outputs) && !slices.ContainsFunc(e.Seen, func(o observation) bool {
		return cmd.change(o.renamed(cmd.places.show), cmd.inodes, cmd.places.hide) != nil
	})
}

func (cmd *Command) write(e entry) error {
	for i, o := range cmd.outputs {
		var contents bytes.Buffer
		if err := cmd.store.read(e.Outputs[i], &contents); err != nil {
			return err
		}
		data := contents.Bytes()
		if o.isDepfile {
			data = []byte(cmd.places.spelled(depfile.Name).show(string(data)))
		}
		if err := renameio.WriteFile(o.path, data, 0o666, renameio.WithTempDir(filepath.Dir(o.path))); err != nil {
			return err
		}
	}
	return nil
}

// Keep stores the outcome of a run of the graph that has succeeded.
func (cmd *Command) Keep(ctx context.Context, stderr string) {
	e, err := cmd.outcome(stderr)
	if err != nil {
		cmd.explain(nil, "the command as a whole is not kept: %v", err)
		return
	}
	earlier, _ := cmd.store.entries(cmd.key)
	if cmd.store.putEntries(cmd.key, newestFirst(e, earlier)) == nil {
		cmd.Remote.share(ctx, cmd.key, e, &cmd.store)
	}
}

func (cmd *Command) outcome(stderr string) (e entry, err error) {
	e.Stderr = []byte(cmd.places.hide(stderr))
	var reads []any
	read, listed := observation{Found: (&search{}).digest(nil)}, map[string]bool{}
	for _, j := range cmd.graph {
		seen, isKnown := cmd.seen.Load(j.Title())
		if j.Parse != nil && !isKnown || strings.Contains(stderr, cmd.Scratch) {
			return e, errVolatile
		}
		all, _ := seen.([]observation)
		for _, o := range all {
			s := cmd.search(o)
			if s.err != nil || s.digest(strings.Clone) != o.Found {
				return e, errChanging
			}
			hidden := o.renamed(cmd.places.hide)
			hidden.Found = s.digest(cmd.places.hide)
			for _, f := range hidden.Files {
				if !listed[f.Path] { // the passes read much the same
					listed[f.Path], read.Files, reads = true, append(read.Files, f), append(reads, f.Path, f.Contents)
				}
			}
			hidden.Files = nil
			e.Seen, reads = append(e.Seen, hidden), append(reads, hidden.Found)
		}
	}
	e.Seen, e.Reads = append(e.Seen, read), hashOf(reads)
	if e.Only, err = cmd.boundTo(e.Seen); err != nil {
		return e, err
	}
	for _, o := range cmd.outputs {
		data, err := os.ReadFile(o.path)
		if o.isDepfile {
			data = []byte(cmd.places.spelled(depfile.Name).hide(string(data)))
		}
		b, errPut := cmd.store.putBlob(io.TeeReader(bytes.NewReader(data), &refuser{word: cmd.scratchName()}))
		if e.Outputs = append(e.Outputs, b); err != nil || errPut != nil {
			return e, cmp.Or(err, errPut)
		}
	}
	return e, nil
}

// boundTo returns the folders whose paths may have gone into the outputs. Most show in the machine code or the PTX. But a
// program can compute with __FILE__ or with a macro, and compressed debug information hides them.
func (cmd *Command) boundTo(seen []observation) (bound []string, err error) {
	paths := cmd.paths()
	bind := func(holds func(path string) bool) {
		for _, path := range paths {
			if !slices.Contains(bound, path) && holds(path) {
				bound = append(bound, path)
			}
		}
	}
	var naming []string
	for _, o := range seen {
		for _, f := range o.Files {
			path := cmd.places.show(f.Path)
			if !slices.ContainsFunc(cmd.places, func(p place) bool { return p.isProjects && strings.HasPrefix(f.Path, p.mark) }) && filepath.IsAbs(path) {
				continue
			}
			t, errText := cmd.disk.text(path, stampOf(path))
			if err = cmp.Or(err, errText); t.namesFile {
				naming = append(naming, path)
			}
		}
	}
	for _, j := range cmd.graph {
		for i, word := range j.Argv {
			bind(func(path string) bool {
				isMacro := strings.HasPrefix(word, "-D") || i > 0 && j.Argv[i-1] == "-D"
				return isMacro && !strings.HasPrefix(word, "-D__GOFFLOAD") && strings.Contains(word, path) || strings.HasPrefix(word, "-gz") || cmd.mapsPart(word, path)
			})
		}
		if j.Parse != nil && slices.ContainsFunc(j.Argv, digestsPath) {
			bind(func(path string) bool { return isWithin(j.Source, path) })
		}
		if j.Parse != nil && naming != nil {
			bind(func(path string) bool { return cmd.isNamed(path, seen) && !isMapped(path, j.Argv) })
		}
		for _, path := range j.Outputs {
			if j.Cleanup == job.RemoveNever || path == j.Stdout || slices.Contains([]string{".ll", ".bc", ".d", ".rsp"}, filepath.Ext(path)) && cmd.isTemporary(path) || slices.Contains(cmd.outputs, output{path, true}) {
				continue
			}
			data, errRead := os.ReadFile(path)
			bind(func(path string) bool { return bytes.Contains(data, []byte(path)) })
			err = cmp.Or(err, errRead)
		}
	}
	return bound, err
}

// digestsPath reports whether an option has clang name symbols after a digest of the source's path, as it is spelled.
func digestsPath(word string) bool {
	return word == "-fgpu-rdc" || word == "-funique-internal-linkage-names"
}

// isNamed reports whether a folder of the project's is in the path of a file that was read.
func (cmd *Command) isNamed(dir string, seen []observation) bool {
	p := cmd.places[slices.IndexFunc(cmd.places, func(p place) bool { return p.path == dir })]
	return p.isProjects && slices.ContainsFunc(seen, func(o observation) bool {
		return slices.ContainsFunc(o.Files, func(f file) bool { return strings.HasPrefix(f.Path, p.mark) })
	})
}

// mapsPart reports whether an option replaces only the beginning of a folder's path. The rest may then be in the object.
// If that beginning is a place too, the key has the rest.
func (cmd *Command) mapsPart(word, dir string) bool {
	_, rest, isMap := strings.Cut(word, "-prefix-map=")
	old, _, _ := strings.Cut(rest, "=")
	return isMap && old != dir && strings.HasPrefix(dir, old) && !slices.Contains(cmd.paths(), old)
}

// isMapped reports whether __FILE__ has something else in place of a folder. What is put there is in the key, and shows in the object.
func isMapped(dir string, argv []string) bool {
	return slices.ContainsFunc(argv, func(word string) bool {
		option, rest, _ := strings.Cut(word, "=")
		old, _, _ := strings.Cut(rest, "=")
		return (option == "-ffile-prefix-map" || option == "-fmacro-prefix-map") && isWithin(old, dir)
	})
}
