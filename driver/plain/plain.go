// Package plain recognizes the commonest command that has nothing to offload: -c for C or C++, with everyday options.
// The driver would hand that to clang too, but Go takes over a millisecond to initialize the driver's packages.
//
// Go initializes, of the packages whose imports are done, the first by name. So this one comes before the costly ones as
// long as it imports nothing that sorts after "reflect" and has work to do. That rules out fmt, strings and path/filepath.
// Whatever it is unsure of, it leaves to the driver.
package plain

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"slices"
	"strconv"
	"syscall"

	"goffload/driver/internal/clang"
)

// OptionsFile, beside the program, has options that go first in every command. It keeps a build with the tools that it
// was configured for. Options in its commands would do that too, but tools that read those take them for clang's.
const OptionsFile = "goffload.cfg"

// BecomeClang replaces the process with clang if its arguments are those of a plain compile, and else returns.
func BecomeClang() {
	program := os.Args[0]
	if len(Sources(os.Args[1:])) == 0 || path.Base(program) == "nvcc" { // other commands read no file here
		return
	}
	clangName, options, simple := readOptionsFile(program)
	args := slices.Concat(options, os.Args[1:])
	sources := Sources(args)
	if !simple || len(sources) == 0 || slices.ContainsFunc(sources, mayNeedHeaders) {
		return
	}
	argv := []string{findClang(cmp.Or(clangName, os.Getenv("GOFFLOAD_CLANG")))}
	if argv[0] == "" {
		return
	}
	if bytes.Contains([]byte(path.Base(program)), []byte("++")) {
		argv = append(argv, "--driver-mode=g++")
	}
	_ = syscall.Exec(argv[0], append(argv, args...), clang.WithHugePages(os.Environ())) // the driver tries again, and reports it
}

// readOptionsFile returns the clang that the file names, and the options for it.
// A simple file is as goffload writes it, with a word in quotes on each line, and has no escapes.
func readOptionsFile(program string) (clangName string, options []string, simple bool) {
	if program == path.Base(program) {
		return "", nil, true
	}
	text, err := os.ReadFile(path.Join(path.Dir(program), OptionsFile))
	for line := range bytes.Lines(text) {
		word := bytes.Trim(line, "\"\n")
		if string(line) != `"`+string(word)+"\"\n" || bytes.ContainsAny(word, `"\`) {
			return "", nil, false
		}
		name, namesClang := bytes.CutPrefix(word, []byte("--goffload-clang="))
		if namesClang && len(name) > 0 {
			clangName = string(name)
		} else if !bytes.HasPrefix(word, []byte("--goffload-cuda-path=")) {
			options = append(options, string(word))
		}
	}
	return clangName, options, err == nil || os.IsNotExist(err)
}

// mayNeedHeaders reports whether a source may include one of goffload's public headers.
func mayNeedHeaders(source string) bool {
	info, err := os.Stat(source)
	if err != nil || !info.Mode().IsRegular() {
		return true
	}
	text, err := os.ReadFile(source)
	return err != nil || bytes.Contains(text, []byte("goffload/"))
}

// findClang returns the path that the driver would choose, or "" if it takes more than a look at the files to tell.
func findClang(named string) string {
	names := clang.Names()
	if named != "" {
		names = []string{named}
	}
	for _, name := range names {
		for _, file := range candidates(name) {
			info, err := os.Stat(file)
			if err != nil {
				continue
			}
			resourceDir := clang.ResourceDir(resolve(file))
			if !path.IsAbs(file) || info.Mode()&0o111 == 0 || resourceDir == "" {
				return ""
			}
			if _, supported := clang.Major(resourceDir); supported {
				return path.Clean(file)
			}
			break
		}
	}
	return ""
}

// candidates returns the paths that a shell would try for a command.
func candidates(name string) []string {
	if name != path.Base(name) {
		return []string{name}
	}
	var files []string
	for dir := range bytes.SplitSeq([]byte(os.Getenv("PATH")), []byte(":")) {
		files = append(files, path.Join(string(dir), name))
	}
	return files
}

// resolve returns a file's path without links, or "".
func resolve(file string) string {
	fd, err := syscall.Open(file, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer syscall.Close(fd) //nolint:errcheck // nothing was written
	resolved, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	return resolved
}
