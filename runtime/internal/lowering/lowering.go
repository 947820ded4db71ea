// Package lowering gets a CPU image for a fatbinary that was built without one, by
// having goffload lower its PTX.
package lowering

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"goffload/bundler/cpuimage"
	"goffload/bundler/fatbin"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/libc"
)

var linker atomic.Pointer[string]

// SetLinker names the goffload that linked the program, which is asked before the one on PATH.
func SetLinker(path string) { linker.Store(&path) }

// image returns what goffload makes of the source under some options. Where a quick image will do, and the full one has not been kept, it asks for that.
func (s *Source) image(quickWillDo bool, options ...string) (*cpuimage.Entry, error) {
	if s.ptx == nil {
		return nil, errors.New("it holds no PTX to make one from")
	}
	if libc.IsPrivileged() {
		return nil, errors.New("a set-user-ID or set-group-ID program may not run goffload to make one")
	}
	c, err := s.compiler()
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"lower", "--abi=2", fmt.Sprint("--level=", s.level)}, check.LoweringOptions(), options)
	name := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%x %s %q", s.digest, stamp(c.info), args)))

	kept := openFolder()
	defer kept.close()
	if entry := decode(kept.read(name)); entry != nil {
		return entry, nil
	}
	if quickWillDo {
		return s.image(false, append(options, "--quick")...)
	}
	if now, err := os.Stat(c.path); err != nil || stamp(now) != stamp(c.info) {
		return nil, fmt.Errorf("%s has changed while the program ran", c.path)
	}
	if libc.Tracing() {
		libc.Report("lower PTX with %s", strings.Join(append([]string{c.path}, options...), " "))
	}
	const slow = 256 << 10 // bytes, which take some seconds
	if len(s.ptx) > slow && !check.On() {
		explainOnce.Do(func() {
			libc.Report("compiling the program's kernels for the CPU as it needs them; --offload-arch=cpu does that in the build")
		})
	}
	fatbinary, err := run(c.path, args, s.ptx)
	entry := decode(fatbinary)
	if entry == nil { // else the exit status does not matter, and the program may have reaped it
		return nil, fmt.Errorf("%s could not make one (%w)", c.path, cmp.Or(err, errors.New("it is of another release")))
	}
	kept.write(name, fatbinary)
	return entry, nil
}

var explainOnce sync.Once

func stamp(info fs.FileInfo) string { return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano()) }

func decode(fatbinary []byte) *cpuimage.Entry {
	entries, _, _ := fatbin.Decode(fatbinary) // what is damaged is made again
	entry, _ := cpuimage.Find(entries)
	return entry
}

type compiler struct {
	path string
	info fs.FileInfo
}

// findCompiler trusts the linker's path only if no stranger could have put a file there,
// since the program may have been built on another machine.
func findCompiler() (compiler, error) {
	path := cmp.Or(check.Compiler(), *cmp.Or(linker.Load(), new("")))
	if info, err := os.Stat(path); err == nil && (owner(info) == 0 || owner(info) == os.Geteuid()) && info.Mode()&0o002 == 0 {
		return compiler{path, info}, nil
	}
	path, err := exec.LookPath("goffload")
	if err != nil {
		return compiler{}, errors.New("goffload, which could make one, is not on PATH")
	}
	info, err := os.Stat(path)
	return compiler{path, info}, err
}

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// run hands over the PTX in a file. Writing to a pipe could raise SIGPIPE in the program.
func run(compiler string, args []string, ptx []byte) (fatbinary []byte, err error) {
	input, err := os.CreateTemp("", "goffload-")
	if err != nil {
		return nil, err
	}
	defer input.Close() //nolint:errcheck // it has no name by then
	_, errWrite := input.Write(ptx)
	_, errSeek := input.Seek(0, io.SeekStart)
	if err := errors.Join(os.Remove(input.Name()), errWrite, errSeek); err != nil {
		return nil, err
	}
	var stderr strings.Builder
	cmd := exec.Command(compiler, args...)
	cmd.Stdin, cmd.Stderr = input, &stderr
	if fatbinary, err = cmd.Output(); stderr.Len() > 0 {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(stderr.String()), "goffload: error: "))
	}
	return fatbinary, err
}
