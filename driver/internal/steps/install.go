package steps

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"goffload/driver/internal/job"
	"goffload/driver/internal/lock"
)

// Install makes a folder in the store, unless its outputs are there and undamaged. It
// writes Files and Links, runs Commands among them, and keeps the outputs. The folder's
// name covers its contents, so it never changes and builds can share it.
type Install struct {
	Dir      string
	Files    map[string][]byte
	Generate func() (map[string][]byte, error) // gives the files, if they take long to make
	Digest   string                            // of those, by which outputs that are all of them can be found sound
	Links    map[string]string                 // symbolic ones, and where they lead
	Commands [][]string
	Env      []string
	Needs    []string // what other jobs make for the commands
	Notice   string   // tells the user why this takes long
	Prebuilt bool     // a package has brought the folder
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

func (s Install) Run(ctx context.Context, sh *job.Shell, _, outputs []string) (err error) {
	// What the commands make has a checksum, and can be found sound without the files.
	if s.Commands != nil && !slices.ContainsFunc(outputs, s.lacks) || s.Digest != "" && s.digestOf(outputs) == s.Digest {
		return nil
	}
	if s.Generate != nil {
		if s.Files, err = s.Generate(); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(outputs, s.lacks) {
		return nil
	}
	var held *lock.Lock
	err = os.MkdirAll(filepath.Dir(s.Dir), 0o777)
	if err == nil {
		held, err = lock.Take(ctx, s.Dir+".lock")
	}
	if err != nil {
		return fmt.Errorf("%w; set GOFFLOAD_CACHE to a folder that you can write", err)
	}
	defer held.Release()
	if !slices.ContainsFunc(outputs, s.lacks) { // another build has just made them
		return nil
	}
	work := s.Dir + ".partial"
	if held == nil { // a suspended build has that one
		work += rand.Text()
	}
	return s.build(ctx, sh, work, outputs)
}

func (s Install) digestOf(outputs []string) string {
	files := map[string][]byte{}
	for _, output := range outputs {
		files[output[len(s.Dir)+1:]], _ = os.ReadFile(output) // one that is missing changes the digest
	}
	return Digest(files)
}

// lacks reports whether an output is missing or damaged.
func (s Install) lacks(output string) bool {
	name := output[len(s.Dir)+1:]
	if _, isLink := s.Links[name]; isLink || s.Prebuilt {
		_, err := os.Stat(output)
		return err != nil
	}
	data, err := os.ReadFile(output)
	if want, given := s.Files[name]; given || err != nil {
		return err != nil || !bytes.Equal(data, want)
	}
	sum, err := os.ReadFile(checksumPath(output))
	return err != nil || !bytes.Equal(sum, checksum(data))
}

func checksumPath(output string) string {
	return filepath.Join(filepath.Dir(output), "."+filepath.Base(output)+".crc")
}

func checksum(data []byte) []byte {
	return fmt.Appendf(nil, "%d %08x\n", len(data), crc32.ChecksumIEEE(data))
}

func (s Install) build(ctx context.Context, sh *job.Shell, work string, outputs []string) (err error) {
	if s.Impossible != nil {
		return s.Impossible
	}
	if s.Notice != "" {
		_, _ = fmt.Fprintln(sh.Notices, "goffload:", s.Notice) // the work matters, not the notice
	}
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
		if err := s.keep(work, output); err != nil {
			return err
		}
	}
	return nil
}

// keep moves an output into place, unless it is there and sound: another build may be reading it.
func (s Install) keep(work, output string) error {
	if !s.lacks(output) {
		return nil
	}
	name := output[len(s.Dir)+1:]
	if err := errors.Join(os.MkdirAll(filepath.Dir(output), 0o777), os.Rename(filepath.Join(work, name), output)); err != nil {
		return err
	}
	if _, given := s.Files[name]; given || s.Links[name] != "" {
		return nil
	}
	data, err := os.ReadFile(output)
	return errors.Join(err, os.WriteFile(checksumPath(output), checksum(data), 0o666))
}
