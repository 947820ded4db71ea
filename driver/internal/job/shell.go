package job

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// A Shell runs the commands of one job and collects what they print.
type Shell struct {
	Stdout, Stderr bytes.Buffer
	// Notices reaches the user at once, for work that takes long.
	Notices io.Writer
	// Scratch is the build's temporary folder.
	Scratch string
}

// ErrReported is the failure of a command that has said why on its stderr.
var ErrReported = errors.New("command failed")

// Run runs a command in a folder, with additions to the environment.
//
// The command gets a process group, so that cancelling kills the programs that
// it started too, and a TMPDIR, so that what they leave behind is removed.
func (sh *Shell) Run(ctx context.Context, dir string, env, argv []string) error {
	return sh.run(ctx, dir, env, argv, &sh.Stdout)
}

// redirect runs a command with its standard output in a file.
func (sh *Shell) redirect(ctx context.Context, argv []string, path string) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(sh.run(ctx, "", nil, argv, f), f.Close())
}

func (sh *Shell) run(ctx context.Context, dir string, env, argv []string, stdout io.Writer) error {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, &sh.Stderr
	cmd.Env = append(append(cmd.Environ(), "TMPDIR="+sh.Scratch), env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	runtime.LockOSThread() // Pdeathsig follows the thread, not the process
	defer runtime.UnlockOSThread()
	printed := sh.Stderr.Len()
	err := cmd.Run()
	switch exit, ran := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return nil
	case ran && exit.Exited() && sh.Stderr.Len() > printed:
		return ErrReported
	default:
		return fmt.Errorf("%s: %w", filepath.Base(argv[0]), err)
	}
}

// remove deletes an output, unless it is something like /dev/null.
func remove(path string) error {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // there is nothing to remove
	}
	return os.Remove(path)
}
