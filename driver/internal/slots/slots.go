// Package slots keeps a build from multiplying the load of the tool that runs it.
//
// One job can always run, as it would if goffload were any other compiler. Each
// further one needs a slot, from make or else from the machine.
package slots

import (
	"context"
	"time"

	"goffload/driver/internal/job"
)

// A Pool gives out slots. Take does not wait, and returns nil if there is none.
type Pool interface {
	Take() (release func())
}

// retry leaves a slot to the build tool if that has work for it, since the tool is already waiting.
const retry = 5 * time.Millisecond

// Within has jobs wait for a slot.
func Within(pool Pool, run job.Executor) job.Executor {
	own := make(chan struct{}, 1)
	_, countsAll := pool.(Machine) // make has counted the first job, and the machine has not
	return func(ctx context.Context, j *job.Job) job.Result {
		for wait := time.Duration(0); ; wait = retry {
			select {
			case own <- struct{}{}:
				defer func() { <-own }()
				if countsAll {
					if release := pool.Take(); release != nil {
						defer release()
					}
				}
				return run(ctx, j)
			case <-ctx.Done():
				return job.Result{Err: ctx.Err()}
			case <-time.After(wait):
				if release := pool.Take(); release != nil {
					defer release()
					return run(ctx, j)
				}
			}
		}
	}
}
