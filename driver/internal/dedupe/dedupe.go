// Package dedupe keys code generation by its IR, so that LLVM works once for architectures that it does not tell apart.
//
// A job whose IR a finished one had too takes that one's output, under its own architecture's
// name. No job waits for another, so this saves time where cores are few, and costs none elsewhere.
package dedupe

import (
	"context"
	"os"
	"sync"

	"goffload/driver/internal/job"
)

// Share returns an executor in front of run.
func Share(run job.Executor) job.Executor {
	var finished sync.Map // a *job.Job for each key
	return func(ctx context.Context, j *job.Job) job.Result {
		if j.Class == nil {
			return run(ctx, j)
		}
		key := keyOf(j.Class, j.Inputs...)
		if model, ok := finished.Load(key); ok && copyOutput(model.(*job.Job), j) == nil {
			return job.Result{Ran: true}
		}
		result := run(ctx, j)
		if key != "" && result.Succeeded() && len(result.Stderr) == 0 { // else the others would have to say the same
			finished.LoadOrStore(key, j)
		}
		return result
	}
}

func copyOutput(from, to *job.Job) error {
	code, err := os.ReadFile(from.Outputs[0])
	if err != nil {
		return err
	}
	return os.WriteFile(to.Outputs[0], retarget(code, from.Class.Arch, to.Class.Arch), 0o666)
}
