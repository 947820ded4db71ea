package driver

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goffload/driver/internal/cache"
	"goffload/driver/internal/cache/preamble"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/dedupe"
	"goffload/driver/internal/diag"
	"goffload/driver/internal/dialect"
	"goffload/driver/internal/forkserver"
	"goffload/driver/internal/job"
	"goffload/driver/internal/plan"
	"goffload/driver/internal/remote"
	"goffload/driver/internal/slots"
	"goffload/driver/internal/trace"
)

// executePlainly runs the graph of a subcommand, with no cache, launcher or trace.
func executePlainly(ctx context.Context, inv Invocation, graph job.Graph, jobs int, scratch string) error {
	return report(ctx, inv, graph, graph.Run(ctx, jobs, job.Local(scratch, inv.Stderr, nil)))
}

// execute runs a build's graph. A job goes to the cache, nvcc's dialect, the launcher, a slot, the trace
// and the jobs of its class, in that order.
func (c command) execute(ctx context.Context, inv Invocation, env plan.Environment, graph job.Graph, cached *cache.Cache) (err error) {
	var t *trace.Trace
	if path := c.tracePath(); path != "" {
		t = trace.New(env.Tools.Clang.Path, env.Scratch)
		defer func() { err = cmp.Or(err, t.Write(path)) }()
	}
	pool := c.pool()
	uncached := func(server *forkserver.Server) job.Executor {
		run := dedupe.Share(job.Local(env.Scratch, inv.Stderr, server))
		if t != nil {
			run = t.Running(run)
		}
		if pool != nil {
			run = slots.Within(pool, run)
		}
		if c.Launcher != nil {
			run = remote.Through(c.Launcher, env.Tools.Clang, run)
		}
		return dialect.Accept(env.Scratch, run)
	}
	runThrough := func(front func(job.Executor) job.Executor) []job.Result {
		server := c.startForkServer(ctx, env, graph)
		defer server.Stop()
		return graph.Run(ctx, c.Jobs, front(uncached(server)))
	}
	plainly := func() []job.Result { return runThrough(func(run job.Executor) job.Executor { return run }) }
	if cached == nil {
		return report(ctx, inv, graph, plainly())
	}
	front, whole := cached.Before, cached.Command(graph)
	if t != nil { // a trace is to show the jobs
		front, whole = func(run job.Executor) job.Executor { return t.Reused(cached.Before(run)) }, nil
	} else if whole != nil {
		front = whole.Before
	}
	defer cached.Close(ctx)
	results := restore(ctx, whole, graph, uncached(nil))
	if results == nil {
		results = runThrough(front)
		if whole != nil && !slices.ContainsFunc(results, func(r job.Result) bool { return !r.Succeeded() || len(r.Stdout) > 0 }) {
			whole.Keep(ctx, diag.Report(graph, results))
		}
	}
	switch {
	case preamble.Doubts(graph, results):
		results = plainly()
	case isSet("GOFFLOAD_CACHE_VERIFY"):
		results, err = verify(graph, env.Scratch, results, plainly)
	}
	return cmp.Or(context.Cause(ctx), err, report(ctx, inv, graph, results))
}

// restore returns nil unless the cache has the whole command's outcome. Its first result then has all that was printed.
func restore(ctx context.Context, whole *cache.Command, graph job.Graph, run job.Executor) []job.Result {
	if whole == nil {
		return nil
	}
	stderr, ok := whole.Restore(ctx, func(installs job.Graph) bool {
		return !slices.ContainsFunc(installs.Run(ctx, 1, run), func(r job.Result) bool { return !r.Succeeded() })
	})
	if !ok {
		return nil
	}
	results := make([]job.Result, len(graph))
	results[0].Report = stderr
	return results
}

// startForkServer returns nil for a graph that runs clang only once.
func (c command) startForkServer(ctx context.Context, env plan.Environment, graph job.Graph) *forkserver.Server {
	clang, runs := env.Tools.Clang.Path, 0
	for _, j := range graph {
		if j.Clang.Program == clang || j.Argv != nil && j.Argv[0] == clang {
			runs++
		}
	}
	if runs < 2 {
		return nil
	}
	return forkserver.Start(clang, job.Environment(os.Environ(), env.Scratch), func() (string, error) {
		install, library, err := plan.ForkServer(c.Request, env)
		for _, result := range install.Run(ctx, 1, job.Local(env.Scratch, io.Discard, nil)) {
			err = cmp.Or(err, result.Err)
		}
		return library, err
	})
}

// pool returns what limits the jobs besides their number, if anything.
func (c command) pool() slots.Pool {
	if pool := slots.Jobserver(os.Getenv("MAKEFLAGS")); pool != nil {
		return pool
	}
	store, err := c.env.Tools.Store()
	if err != nil || c.JobsGiven || c.Launcher != nil {
		return nil
	}
	return slots.Machine{Dir: filepath.Join(store, "slots"), Slots: cmdline.DefaultJobs()}
}

// tracePath names the trace after the output, as clang does.
func (c command) tracePath() string {
	option := c.Last("-ftime-trace", "-ftime-trace=")
	if option.Name == "" {
		return ""
	}
	output := c.Output
	switch inputs := c.Inputs(); {
	case output != "" && output != "-" && output != os.DevNull:
	case c.Goal == cmdline.Linked || len(inputs) == 0:
		output = "a.out"
	default:
		output = filepath.Base(inputs[0].Path)
	}
	path := strings.TrimSuffix(output, filepath.Ext(output)) + ".json"
	if info, err := os.Stat(option.Value); err == nil && info.IsDir() {
		return filepath.Join(option.Value, filepath.Base(path))
	}
	return cmp.Or(option.Value, path)
}

// report prints what the jobs did.
func report(ctx context.Context, inv Invocation, graph job.Graph, results []job.Result) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	_, err := io.WriteString(inv.Stderr, diag.Report(graph, results))
	for _, result := range results {
		if err == nil && len(result.Stdout) > 0 {
			_, err = inv.Stdout.Write(result.Stdout)
		}
		if result.Err != nil {
			err = ErrFailed
		}
	}
	return err
}
