package job

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"goffload/driver/internal/clang"
	"goffload/driver/internal/cmdline"
)

// A Shell runs the commands of one job and collects what they print.
type Shell struct {
	Stdout, Stderr bytes.Buffer
	// Notices reaches the user at once, for work that takes long.
	Notices io.Writer
	// Scratch is the build's temporary folder.
	Scratch string

	yields bool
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

// sift runs a command whose output is mostly of no use. Through a pipe, each page of it would wake goffload.
func (sh *Shell) sift(ctx context.Context, j *Job) (err error) {
	all, err := os.CreateTemp(sh.Scratch, "printed")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, all.Close(), os.Remove(all.Name())) }()
	if err := sh.run(ctx, "", nil, j.Command(), all); err != nil {
		return err
	}
	lines := bufio.NewScanner(io.NewSectionReader(all, 0, math.MaxInt64))
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	for lines.Scan() {
		if j.Keeps(lines.Bytes()) {
			fmt.Fprintf(&sh.Stdout, "%s\n", lines.Bytes())
		}
	}
	return lines.Err()
}

func (sh *Shell) run(ctx context.Context, dir string, env, argv []string, stdout io.Writer) error {
	argv, err := sh.shorten(argv)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, &sh.Stderr
	cmd.Env = slices.Concat(clang.WithHugePages(cmd.Environ()), []string{"TMPDIR=" + sh.Scratch}, env) // the last of a name counts
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	runtime.LockOSThread() // Pdeathsig follows the thread, not the process
	defer runtime.UnlockOSThread()
	printed := sh.Stderr.Len()
	if err = cmd.Start(); err == nil {
		if sh.yields {
			lowerPriority(cmd.Process.Pid)
		}
		err = cmd.Wait()
	}
	switch exit, ran := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return nil
	case ran && exit.Exited() && sh.Stderr.Len() > printed:
		return ErrReported
	default:
		return fmt.Errorf("%s: %w", filepath.Base(argv[0]), err)
	}
}

// lowerPriority leaves a process about a third of the usual share of a busy core. A failure costs only time.
func lowerPriority(pid int) {
	const steps = 5
	if inverted, err := syscall.Getpriority(syscall.PRIO_PROCESS, pid); err == nil { // Linux answers 20 less the nice value
		_ = syscall.Setpriority(syscall.PRIO_PROCESS, pid, 20-inverted+steps)
	}
}

// longestCommand is in bytes. Linux takes twice as much at least, with the environment.
const longestCommand = 64 << 10

// shorten moves the arguments of a long command to a response file. Only clang and ar get that many.
func (sh *Shell) shorten(argv []string) ([]string, error) {
	length := 0
	for _, word := range argv {
		length += len(word) + 9 // with its end and its pointer
	}
	if length <= longestCommand {
		return argv, nil
	}
	f, err := os.CreateTemp(sh.Scratch, "arguments")
	if err != nil {
		return nil, err
	}
	stay := 1 // a response file cannot hold an empty word
	for i, word := range argv {
		if word == "" {
			stay = i + 1
		}
	}
	_, err = f.Write(cmdline.Join(argv[stay:]))
	return append(argv[:stay:stay], "@"+f.Name()), errors.Join(err, f.Close())
}

// remove deletes an output, unless it is something like /dev/null.
func remove(path string) error {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // there is nothing to remove
	}
	return os.Remove(path)
}
