package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goffload/driver/internal/cache/inputs"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
)

func (cmd *Command) paths() (all []string) {
	for _, p := range cmd.places {
		if p.path != cmd.Scratch {
			all = append(all, p.path)
		}
	}
	return all
}

// boundTo returns the folders whose paths may have gone into the outputs. Most show in the machine code or the PTX.
// But a program can compute with __FILE__ or with a macro, and compressed debug information hides them.
func (cmd *Command) boundTo(read reading) (bound []string, err error) {
	dirs, isBound := cmd.paths(), map[string]bool{}
	for _, p := range cmd.places {
		isNamed := read.namesFile && p.holdsAny(read.Files)
		if slices.ContainsFunc(cmd.graph, func(j job.Job) bool { return j.Parse != nil && cmd.optionsBind(&j, p, isNamed) }) {
			isBound[p.path] = true
		}
	}
	for _, j := range cmd.graph {
		for _, path := range cmd.codeOf(&j) {
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			for _, dir := range dirs {
				isBound[dir] = isBound[dir] || bytes.Contains(data, []byte(dir))
			}
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !isBound[dir] }), nil
}

// asksForFileName reports whether a file of the project's may.
func (cmd *Command) asksForFileName(read []inputs.File) (bool, error) {
	for _, f := range read {
		path := cmd.places.Show(f.Path)
		if filepath.IsAbs(path) && !slices.ContainsFunc(cmd.places, func(p place) bool { return p.holds(f) }) {
			continue
		}
		if text, err := cmd.tracker.Text(path, inputs.StampOf(path)); err != nil || text.NamesFile {
			return true, err
		}
	}
	return false, nil
}

// holds reports whether this is a folder of the project's, with a file whose path has placeholders.
func (p place) holds(f inputs.File) bool { return p.isProjects && strings.HasPrefix(f.Path, p.mark) }

func (p place) holdsAny(files []inputs.File) bool { return slices.ContainsFunc(files, p.holds) }

// optionsBind reports whether a pass may put a folder's path where it cannot be seen.
func (cmd *Command) optionsBind(j *job.Job, p place, isNamed bool) bool {
	uses := j.Parse.Paths
	isDefined := func(macro string) bool { return strings.Contains(macro, p.path) }
	// The rest of the path is then left. If its beginning is a place too, the key has the rest.
	mapsPart := func(m cmdline.PrefixMap) bool {
		return strings.HasPrefix(p.path, m.Old) && !slices.Contains(cmd.paths(), strings.TrimSuffix(m.Old, "/"))
	}
	// What is put there is in the key, and shows in the object.
	mapsName := func(m cmdline.PrefixMap) bool { return m.CoversMacros() && isWithin(m.Old, p.path) }
	return uses.Compresses || uses.DigestsSource && isWithin(j.Source, p.path) ||
		slices.ContainsFunc(uses.Macros, isDefined) || slices.ContainsFunc(uses.Maps, mapsPart) ||
		isNamed && !slices.ContainsFunc(uses.Maps, mapsName)
}

// codeOf returns a job's outputs, less those that have paths which go no further.
func (cmd *Command) codeOf(j *job.Job) []string {
	if j.Cleanup == job.RemoveNever {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(j.Outputs), func(path string) bool {
		isInterim := cmd.tracker.IsTemporary(path) && slices.Contains([]string{".ll", ".bc", ".d", ".rsp"}, filepath.Ext(path))
		return isInterim || path == j.Stdout || slices.Contains(cmd.outputs, output{path, true})
	})
}
