package job

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"golang.org/x/sync/errgroup"

	"goffload/driver/internal/clang"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/forkserver"
)

// A Shell runs the commands of one job and collects what they print.
type Shell struct {
	Stdout, Stderr bytes.Buffer
	// Notices reaches the user at once, for work that takes long.
	Notices io.Writer
	// Scratch is the build's temporary folder.
	Scratch string

	server *forkserver.Server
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
	printed := sh.Stderr.Len()
	state, err := sh.execute(ctx, dir, env, argv, stdout)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", filepath.Base(argv[0]), err)
	case state.Success():
		return nil
	case state.Exited() && sh.Stderr.Len() > printed:
		return ErrReported
	default:
		return fmt.Errorf("%s: %s", filepath.Base(argv[0]), state)
	}
}

// execute returns once a command has ended, and all that it has printed is copied.
func (sh *Shell) execute(ctx context.Context, dir string, env, argv []string, stdout io.Writer) (*os.ProcessState, error) {
	runtime.LockOSThread() // Pdeathsig follows the thread, not the process
	defer runtime.UnlockOSThread()
	var output pipes
	out, errOut := output.to(stdout)
	messages, errMessages := output.to(&sh.Stderr)
	if err := cmp.Or(errOut, errMessages, ctx.Err()); err != nil {
		return nil, errors.Join(err, output.drain())
	}
	process, err := sh.start(dir, env, argv, out, messages)
	if err != nil {
		return nil, errors.Join(err, output.drain())
	}
	if sh.yields {
		lowerPriority(process.Pid)
	}
	spare := context.AfterFunc(ctx, func() { _ = syscall.Kill(-process.Pid, syscall.SIGKILL) }) // it may just have ended
	state, err := process.Wait()
	spare()
	return state, errors.Join(err, output.drain())
}

func (sh *Shell) start(dir string, env, argv []string, stdout, stderr *os.File) (*os.Process, error) {
	if dir == "" && env == nil {
		if process := sh.server.Fork(argv, stdout, stderr); process != nil {
			return process, nil
		}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, stderr
	cmd.Env = append(Environment(cmd.Environ(), sh.Scratch), env...) // the last of a name counts
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	err := cmd.Start()
	return cmd.Process, err
}

// Environment returns that of a build's commands, given the user's.
func Environment(users []string, scratch string) []string {
	return append(clang.WithHugePages(users), "TMPDIR="+scratch)
}

// pipes carry what a command prints.
type pipes struct {
	ends   []*os.File
	copies errgroup.Group
}

func (p *pipes) to(w io.Writer) (*os.File, error) {
	if file, ok := w.(*os.File); ok {
		return file, nil
	}
	from, end, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.ends = append(p.ends, end)
	p.copies.Go(func() error {
		_, err := io.Copy(w, from)
		return errors.Join(err, from.Close())
	})
	return end, nil
}

func (p *pipes) drain() (err error) {
	for _, end := range p.ends {
		err = errors.Join(err, end.Close())
	}
	return errors.Join(err, p.copies.Wait())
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
