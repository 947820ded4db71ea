package slots

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// A jobserver is GNU make's pipe of tokens, opened anew so that reading need not block.
type jobserver int

// Jobserver returns the pool that MAKEFLAGS names, or nil if this process cannot use one.
func Jobserver(makeflags string) Pool {
	options, _, _ := strings.Cut(makeflags, " -- ") // then come variables
	auth := ""
	for word := range strings.FieldsSeq(strings.ReplaceAll(options, `\ `, "\x00")) {
		if name, value, _ := strings.Cut(word, "="); name == "--jobserver-auth" || name == "--jobserver-fds" {
			auth = strings.ReplaceAll(value, "\x00", " ")
		}
	}
	path, named := strings.CutPrefix(auth, "fifo:")
	if !named {
		// Make names the descriptors even to a command that it has closed them for.
		var read, write int
		if _, err := fmt.Sscanf(auth, "%d,%d", &read, &write); err != nil || !samePipe(read, write) {
			return nil
		}
		path = fmt.Sprint("/proc/self/fd/", read)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Type() != os.ModeNamedPipe {
		return nil
	}
	fd, err := syscall.Open(path, syscall.O_RDWR|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	return jobserver(fd)
}

func samePipe(read, write int) bool {
	var r, w syscall.Stat_t
	return read != write && syscall.Fstat(read, &r) == nil && syscall.Fstat(write, &w) == nil && r.Dev == w.Dev && r.Ino == w.Ino
}

func (fd jobserver) Take() (release func()) {
	token := make([]byte, 1)
	if n, _ := syscall.Read(int(fd), token); n != 1 {
		return nil
	}
	return func() { _, _ = syscall.Write(int(fd), token) } // there is room, since it came from there
}
