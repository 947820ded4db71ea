package cache

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"goffload/driver/internal/atomicfile"
	"goffload/driver/internal/cache/inputs"
	"goffload/driver/internal/cache/store"
	"goffload/driver/internal/depfile"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
)

// A Command is the whole compile of one source. Any checkout on any machine can use its outcome if it would have the
// same, since the key and the outcomes have placeholders for folders.
type Command struct {
	*Cache
	graph   job.Graph
	places  places
	key     store.Digest
	outputs []output
	inodes  bool
	shared  []outcome // what the server has
	// read gives what the passes have read, once they have finished.
	read atomic.Pointer[func() (reading, error)]
}

type output struct {
	path      string
	isDepfile bool
}

// An outcome is what a command did. A key has several, so that two branches do not evict each other.
type outcome struct {
	Inputs  inputs.Portable
	Outputs []store.Blob
	Stderr  string
	Only    []string // the folders without which it does not hold
}

const mostOutcomes = 6

// Command returns nil for a graph that links, or has a job that may do more than it says.
func (c *Cache) Command(g job.Graph) *Command {
	first := slices.IndexFunc(g, func(j job.Job) bool { return j.Parse != nil })
	if first < 0 {
		return nil
	}
	source := g[first].Source
	cmd := &Command{Cache: c, graph: g, places: c.placesOf(g, source)}
	renamesRegions := func(j job.Job) bool { return j.Step == job.Step(steps.NameRegions{}) }
	cmd.inodes = g[first].Parse.Inodes && !slices.ContainsFunc(g, renamesRegions)
	parts := []string{fmt.Sprintf("%q", c.Variables)}
	for _, p := range cmd.places {
		if p.isProjects {
			parts = append(parts, fmt.Sprintf("%q", cmd.places.around(p)))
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
			parts = append(parts, cmd.places.Hide(word))
		}
	}
	contents, err := c.digestOf(source)
	if err != nil || cmd.outputs == nil {
		return nil
	}
	cmd.key = store.Hash(append(parts, string(contents))...)
	return cmd
}

// describeJob also notes its outputs.
func (cmd *Command) describeJob(j *job.Job, source string) (words []string, err error) {
	argv := j.Command()
	if install, ok := j.Step.(steps.Install); ok {
		argv = slices.Concat(install.Commands...)
	} else {
		words = slices.Concat([]string{j.Title(), j.Context, fmt.Sprintf("%#v", j.Step), j.Stdout}, j.Inputs, j.Outputs)
		if err := cmd.addOutputs(j, source); err != nil {
			return nil, err
		}
	}
	for _, word := range argv {
		words = append(words, word)
		for _, path := range inputs.PathsIn(word) {
			isKnown := path == source || isWithin(path, cmd.Root) || slices.Contains(j.Outputs, path)
			if !isKnown && !cmd.tracker.IsTemporary(path) && inputs.StampOf(path).IsFile() {
				words = append(words, cmd.identify(path))
			}
		}
	}
	return words, nil
}

func (cmd *Command) addOutputs(j *job.Job, source string) error {
	isForeign := func(path string) bool {
		isOurs := slices.ContainsFunc(cmd.places, func(p place) bool { return !p.isProjects && isWithin(path, p.path) })
		return path != source && !isOurs && !inputs.StampOf(path).Type.IsDir()
	}
	if j.Step == nil && !j.Repeatable || slices.ContainsFunc(j.Inputs, isForeign) || j.Source != source && j.Source != "" {
		return errors.New("this job may use other files")
	}
	_, isDepfile := j.Step.(steps.MergeDepfiles)
	for _, path := range j.Outputs {
		if cmd.tracker.IsTemporary(path) {
			continue
		}
		if s := inputs.StampOf(path); path == steps.Stdout || s.Exists() && !s.IsFile() {
			return errors.New("its output is no plain file")
		}
		cmd.outputs = append(cmd.outputs, output{path, isDepfile})
	}
	return nil
}

// identify tells a tool from another. To share with other machines, that takes its contents, which are read once.
func (c *Cache) identify(path string) string {
	s := inputs.StampOf(path)
	if c.Remote == nil || !s.IsFile() {
		return fmt.Sprint(s)
	}
	topic := fmt.Sprint("contents of ", s)
	if known := c.Store.Noted(topic); known != "" {
		return known
	}
	contents, err := c.tracker.Digest(path, s)
	known := fmt.Sprintf("%x %v", contents, err)
	if err == nil {
		c.Store.Note(topic, known)
	}
	return known
}

// Restore writes the command's outputs if it has them, and returns what it printed.
// Before it gives up it calls install, since a header of goffload's may only be missing.
func (cmd *Command) Restore(ctx context.Context, install func(job.Graph) bool) (stderr string, ok bool) {
	installs := slices.DeleteFunc(slices.Clone(cmd.graph), func(j job.Job) bool { return j.Cleanup != job.RemoveNever })
	holding := func(outcomes []outcome) int {
		i := cmd.holding(outcomes)
		if i < 0 && outcomes != nil && cmd.lacksInstalled(outcomes) && install(installs) {
			return cmd.holding(outcomes)
		}
		return i
	}
	local := cmd.local()
	if i := holding(local); i >= 0 && cmd.write(local[i]) == nil {
		cmd.explain(nil, "the command's outcome is in the cache")
		return cmd.places.Show(local[i].Stderr), true
	}
	if !cmd.Remote.Load(ctx, cmd.key, &cmd.shared) {
		cmd.shared = nil
	}
	i := holding(cmd.shared)
	if i < 0 || !cmd.Remote.Fetch(ctx, cmd.shared[i].Outputs, cmd.Store) || cmd.write(cmd.shared[i]) != nil {
		return "", false
	}
	cmd.explain(nil, "the command's outcome is on the server")
	_ = cmd.Store.Save(cmd.key, newestFirst(cmd.shared[i], local))
	return cmd.places.Show(cmd.shared[i].Stderr), true
}

func (cmd *Command) local() (all []outcome) {
	if cmd.Store.Load(cmd.key, &all) != nil { // what is damaged is made again
		return nil
	}
	return all
}

func newestFirst(o outcome, earlier []outcome) []outcome {
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(other outcome) bool {
		return slices.Equal(other.Inputs.Digest, o.Inputs.Digest) && slices.Equal(other.Only, o.Only)
	})
	return append([]outcome{o}, earlier[:min(len(earlier), mostOutcomes-1)]...)
}

func (cmd *Command) holding(outcomes []outcome) int {
	defer cmd.tracker.Freeze()()
	return slices.IndexFunc(outcomes, cmd.holds)
}

// lacksInstalled reports whether a file that goffload installs was read for an outcome, and is not here.
func (cmd *Command) lacksInstalled(outcomes []outcome) bool {
	return slices.ContainsFunc(outcomes, func(o outcome) bool {
		return slices.ContainsFunc(o.Inputs.Files, func(f inputs.File) bool {
			path := cmd.places.Show(f.Path)
			return isWithin(path, cmd.Root) && !inputs.StampOf(path).Exists()
		})
	})
}

func (cmd *Command) holds(o outcome) bool {
	for _, path := range o.Only {
		if !slices.Contains(cmd.paths(), path) {
			cmd.explain(nil, "an outcome is only for %s, whose path is or may be in the object; -ffile-prefix-map takes that out", path)
			return false
		}
	}
	return len(o.Outputs) == len(cmd.outputs) && cmd.tracker.ChangeHere(o.Inputs, cmd.inodes, cmd.places) == nil
}

func (cmd *Command) write(o outcome) error {
	for i, out := range cmd.outputs {
		data, err := cmd.Store.Read(o.Outputs[i])
		if err != nil {
			return err
		}
		if out.isDepfile {
			data = []byte(cmd.places.spelled(depfile.Name).Show(string(data)))
		}
		if err := atomicfile.Write(out.path, data); err != nil {
			return err
		}
	}
	return nil
}
