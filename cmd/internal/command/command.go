// Package command chooses between the compiler and a subcommand, prints the
// outcome and exits. Nothing below it does the last two.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	_ "goffload/cmd/internal/early" // a plain compile does not get as far as Main
	"goffload/driver"
)

// Main runs goffload with the process's arguments.
func Main() {
	ctx, cancel := context.WithCancelCause(context.Background())
	var err error
	if len(os.Args) > 1 && isSubcommand(os.Args[1]) {
		catchSignals(cancel)
		err = newApp().RunContext(ctx, os.Args)
	} else {
		inv := invocation(os.Args[1:])
		if len(inv.Args) > 1 && inv.Args[0] == driver.RunAsNVCC {
			inv.Program, _ = filepath.EvalSymlinks(inv.Args[1]) // the shell has just read it
			inv.Args, inv.NVCC = inv.Args[2:], true
		}
		inv.Begin = func() { catchSignals(cancel) }
		err = driver.Run(ctx, inv)
	}
	if errors.Is(err, syscall.EPIPE) { // as in "goffload -E a.cu | head"
		err = interrupted(syscall.SIGPIPE)
	}
	if stop, ok := errors.AsType[interrupted](err); ok {
		stop.die()
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		if !errors.Is(err, driver.ErrFailed) {
			fmt.Fprintln(os.Stderr, "goffload: error:", err)
		}
		os.Exit(1)
	}
}

func catchSignals(cancel context.CancelCauseFunc) {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	// While anything listens for SIGPIPE, a write to a closed pipe returns EPIPE, and the
	// build gets to clean up. Ignoring the signal would pass that on to the jobs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		cancel(interrupted((<-signals).(syscall.Signal)))
		signal.Stop(signals) // a second one is not waited for
	}()
}

func invocation(args []string) driver.Invocation {
	return driver.Invocation{
		Program: os.Args[0],
		Args:    args,
		CXX:     strings.Contains(filepath.Base(os.Args[0]), "++"),
		NVCC:    filepath.Base(os.Args[0]) == "nvcc",
		Stdin:   os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Colour: term.IsTerminal(syscall.Stderr) && os.Getenv("TERM") != "dumb" && os.Getenv("NO_COLOR") == "",
	}
}

// interrupted is the error of a build that a signal stopped.
type interrupted syscall.Signal

func (i interrupted) Error() string { return syscall.Signal(i).String() }

// die ends the process by the signal, which is how a shell or make knows to stop too.
func (i interrupted) die() {
	if s := syscall.Signal(i); s != syscall.SIGQUIT && s != syscall.SIGPIPE { // Go would print its stacks, or carry on
		signal.Reset(s)
		if syscall.Kill(os.Getpid(), s) == nil {
			time.Sleep(time.Second)
		}
	}
	os.Exit(128 + int(i))
}
