package libc

/*
#include <stdio.h>
#include <stdlib.h>

static void report(const char *line) { fputs(line, stderr); }
*/
import "C"

import (
	"fmt"
	"os"
	"sync"
)

// Getenv reads the process's environment, of which Go has only an old copy.
func Getenv(name string) string { return C.GoString(C.getenv(cString(name))) }

// IsPrivileged reports whether the program is set-user-ID or set-group-ID.
func IsPrivileged() bool { return os.Geteuid() != os.Getuid() || os.Getegid() != os.Getgid() }

// Report writes a line to C's stderr. Go's own would kill a process that
// ignores SIGPIPE.
func Report(format string, args ...any) {
	C.report(cString("goffload: " + fmt.Sprintf(format, args...) + "\n"))
}

// Fatal reports an error that the ABI has no way to return, and aborts.
func Fatal(format string, args ...any) {
	C.fflush(nil)
	Report("error: "+format, args...)
	C.abort()
}

// Tracing reports whether GOFFLOAD_TRACE asks for a line about each operation.
var Tracing = sync.OnceValue(func() bool {
	value := Getenv("GOFFLOAD_TRACE")
	return value != "" && value != "0"
})
