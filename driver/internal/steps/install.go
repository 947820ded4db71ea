package steps

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"goffload/driver/internal/job"
)

// Install makes a folder in the store, unless its outputs are there already. It
// writes Files and Links, runs Commands among them, and keeps the outputs. The folder's
// name covers its contents, so it never changes and builds can share it.
type Install struct {
	Dir      string
	Files    map[string][]byte
	Links    map[string]string // symbolic ones, and where they lead
	Commands [][]string
	Env      []string
	Needs    []string // what other jobs make for the commands
	Notice   string   // tells the user why this takes long
	// Impossible is why the commands cannot run, which matters only if they have to.
	Impossible error
}

// Digest returns a short name for files and whatever else determines a result.
func Digest(files map[string][]byte, others ...any) string {
	h := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		h.Write(fmt.Appendf(nil, "%q %d\n", name, len(files[name])))
		h.Write(files[name])
	}
	h.Write(fmt.Append(nil, others...))
	return fmt.Sprintf("%.8x", h.Sum(nil))
}

// Names returns those of the files and the links, in order.
func (s Install) Names() []string {
	return slices.Concat(slices.Sorted(maps.Keys(s.Files)), slices.Sorted(maps.Keys(s.Links)))
}

func (s Install) String() string {
	if len(s.Commands) == 0 {
		return "{}"
	}
	return fmt.Sprintf("%q", s.Commands)
}

func (s Install) Run(ctx context.Context, sh *job.Shell, _, outputs []string) error {
	missing := func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	}
	if !slices.ContainsFunc(outputs, missing) {
		return nil
	}
	lock := flock.New(s.Dir + ".lock")
	err := os.MkdirAll(filepath.Dir(s.Dir), 0o777)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("%w; set GOFFLOAD_CACHE to a folder that you can write", err)
	}
	if slices.ContainsFunc(outputs, missing) { // else another build has just made them
		err = s.build(ctx, sh, outputs)
	}
	return errors.Join(err, lock.Unlock())
}

func (s Install) build(ctx context.Context, sh *job.Shell, outputs []string) (err error) {
	if s.Impossible != nil {
		return s.Impossible
	}
	if s.Notice != "" {
		_, _ = fmt.Fprintln(sh.Notices, "goffload:", s.Notice) // the work matters, not the notice
	}
	work := s.Dir + ".partial" // ours, under the lock
	if err := errors.Join(os.RemoveAll(work), os.Mkdir(work, 0o777)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()
	for name, data := range s.Files {
		path := filepath.Join(work, name)
		mode := os.FileMode(0o666)
		if bytes.HasPrefix(data, []byte("#!")) {
			mode = 0o777
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, mode)); err != nil {
			return err
		}
	}
	for name, to := range s.Links {
		path := filepath.Join(work, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.Symlink(to, path)); err != nil {
			return err
		}
	}
	for _, argv := range s.Commands {
		if err := sh.Run(ctx, work, s.Env, argv); err != nil {
			return err
		}
	}
	for _, output := range outputs {
		made := filepath.Join(work, output[len(s.Dir):])
		if err := errors.Join(os.MkdirAll(filepath.Dir(output), 0o777), os.Rename(made, output)); err != nil {
			return err
		}
	}
	return nil
}
