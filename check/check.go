// Package check is goffload check: it runs a program with a request in its environment, and reports what
// the runtimes of that process and its children write down. The checks themselves are in the runtime and the PTX compiler.
package check

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"goffload/runtime/finding"
)

// Options are those of the command.
type Options struct {
	Tools                []finding.Tool
	Leaks, UniformWrites bool
	Suppressions         Suppressions
	// Log gets the reports.
	Log io.Writer
	// AllowsNone lets a program pass in which there is nothing to check.
	AllowsNone bool
}

// A Result is what a run has shown.
type Result struct {
	Reports []*Report
	Status  syscall.WaitStatus // the program's
}

// Run gives the program this process's own input and output. When ctx ends, it is told to terminate.
func Run(ctx context.Context, o Options, argv []string) (*Result, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	records, err := os.CreateTemp("", "goffload-check-")
	if err != nil {
		return nil, err
	}
	defer records.Close()           //nolint:errcheck // it is only read
	defer os.Remove(records.Name()) //nolint:errcheck // it is temporary
	request, err := json.Marshal(finding.Request{Version: finding.Version, Compiler: self, File: records.Name(), Tools: o.Tools, Leaks: o.Leaks, UniformWrites: o.UniformWrites})
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, os.Stdout, os.Stderr, append(os.Environ(), finding.Variable+"="+string(request))
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	// CTest kills a test that is late. The signal comes when the thread that has started the program ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot run the program: %w", err)
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its state says how it has ended
		close(ended)
	}()
	c := newCollector(o)
	err = follow(records, ended, c.add)
	<-ended
	result := &Result{Status: cmd.ProcessState.Sys().(syscall.WaitStatus)}
	if result.Reports = c.finish(result.Status.Exited()); err == nil && !c.hasBegun && !o.AllowsNone && result.Status == 0 {
		err = errors.New("nothing was checked: the program made no call of CUDA or OpenMP through goffload's runtime, or that is too old; link it with this goffload")
	}
	return result, cmp.Or(err, c.failure)
}

// follow reads the records of a file that grows until a channel is closed.
func follow(file io.Reader, ended <-chan struct{}, add func(finding.Record)) error {
	reader := bufio.NewReader(file)
	var line []byte
	for isLast := false; ; {
		more, err := reader.ReadBytes('\n')
		switch line = append(line, more...); {
		case err == nil:
			var r finding.Record
			if err := json.Unmarshal(line, &r); err != nil {
				return fmt.Errorf("a process has left a damaged report; is the temporary folder full? (%w)", err)
			}
			add(r)
			line = nil
		case !errors.Is(err, io.EOF):
			return err
		case isLast:
			return nil
		default:
			select {
			case <-ended:
				isLast = true
			case <-time.After(50 * time.Millisecond):
			}
		}
	}
}
