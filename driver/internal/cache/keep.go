package cache

import (
	"context"
	"os"
	"strings"
	"sync"

	"goffload/driver/internal/cache/inputs"
	"goffload/driver/internal/depfile"
	"goffload/driver/internal/job"
)

// A reading is what a command's passes have read.
type reading struct {
	inputs.Portable
	namesFile bool // a file of the project's may ask for a file's name
}

// Before returns an executor that joins the passes' manifests for Keep, while the later jobs run.
func (cmd *Command) Before(run job.Executor) job.Executor {
	run = cmd.Cache.Before(run)
	return func(ctx context.Context, j *job.Job) job.Result {
		result := run(ctx, j)
		if j.Parse != nil {
			read := sync.OnceValues(cmd.joinManifests)
			cmd.read.Store(&read)
			go read() //nolint:errcheck // Keep has the last one's error
		}
		return result
	}
}

// joinManifests fails at once while a pass has none.
func (cmd *Command) joinManifests() (r reading, err error) {
	var manifests []inputs.Manifest
	for _, j := range cmd.graph {
		known, isTracked := cmd.manifests.Load(j.Title())
		if j.Parse != nil && !isTracked {
			return r, inputs.ErrVolatile
		}
		own, _ := known.([]inputs.Manifest)
		manifests = append(manifests, own...)
	}
	if r.Portable, err = cmd.tracker.MakePortable(manifests, cmd.places); err != nil {
		return r, err
	}
	r.namesFile, err = cmd.asksForFileName(r.Files)
	return r, err
}

// Keep stores the outcome of a run of the graph through Before that has succeeded.
func (cmd *Command) Keep(ctx context.Context, stderr string) {
	o, err := cmd.outcome(stderr)
	if err != nil {
		cmd.explain(nil, "the command as a whole is not kept: %v", err)
		return
	}
	if cmd.Store.Save(cmd.key, newestFirst(o, cmd.local())) == nil {
		cmd.Remote.Share(ctx, cmd.key, newestFirst(o, cmd.shared), o.Outputs, cmd.Store)
	}
}

func (cmd *Command) outcome(stderr string) (o outcome, err error) {
	last := cmd.read.Load()
	if last == nil || strings.Contains(stderr, cmd.Scratch) {
		return o, inputs.ErrVolatile
	}
	read, err := (*last)()
	if err != nil {
		return o, err
	}
	o.Inputs, o.Stderr = read.Portable, cmd.places.Hide(stderr)
	if o.Only, err = cmd.boundTo(read); err != nil {
		return o, err
	}
	for _, out := range cmd.outputs {
		data, err := os.ReadFile(out.path)
		if err != nil {
			return o, err
		}
		if out.isDepfile {
			data = []byte(cmd.places.spelled(depfile.Name).Hide(string(data)))
		}
		b, err := cmd.Store.Put(data)
		if err != nil {
			return o, err
		}
		o.Outputs = append(o.Outputs, b)
	}
	return o, nil
}
