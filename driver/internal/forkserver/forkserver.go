// Package forkserver loads clang once for a build, and forks it for each command. Loading LLVM's shared libraries
// is two thirds of a run that has nothing to do, and a source takes several runs.
//
// The server is the user's clang, which a preloaded library stops before main. It uses nothing of LLVM's, so it suits any version.
// Where it cannot work, as with a wrapper or a static clang, it exits, and the caller starts commands as usual.
package forkserver

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
)

//go:embed csrc/server.c
var source []byte

const longest = 64 << 10 // the bytes of a command

// Library is the name of what Recipe makes.
const Library = "server.so"

// Recipe returns the library's source, and the command that compiles it in their folder.
func Recipe(clang string) (files map[string][]byte, command []string) {
	command = []string{clang, "-O2", "-fPIC", "-shared", fmt.Sprint("-DLONGEST=", longest), "server.c", "-ldl", "-o", Library}
	return map[string][]byte{"server.c": source}, command
}

// A Server runs commands of one program, in one environment. A nil one runs none.
type Server struct {
	program string
	socket  *os.File
	exited  chan struct{}
	busy    sync.Mutex
}

// Start returns at once. The server first calls library, for its path.
func Start(program string, env []string, library func() (string, error)) *Server {
	// Another preloaded library may watch for the start of programs, as Bear's does.
	if slices.ContainsFunc(env, func(v string) bool { return strings.HasPrefix(v, "LD_PRELOAD=") }) {
		return nil
	}
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	s := &Server{program: program, socket: os.NewFile(uintptr(ends[0]), "fork server"), exited: make(chan struct{})}
	go func() {
		defer close(s.exited)
		_ = s.serve(os.NewFile(uintptr(ends[1]), "requests"), env, library) // Fork finds the socket closed
	}()
	return s
}

func (s *Server) serve(requests *os.File, env []string, library func() (string, error)) error {
	defer requests.Close() //nolint:errcheck // nothing was written
	path, err := library()
	if err != nil {
		return err
	}
	preloaded, err := os.Open(path)
	if err != nil {
		return err
	}
	defer preloaded.Close() //nolint:errcheck // nor here

	// LD_PRELOAD cannot have a path with a space or a colon. Descriptors after the third are the user's, and the commands inherit them.
	// The spaces make room for a command's words, so that ps shows them.
	cmd := exec.Command(s.program, "--version", strings.Repeat(" ", longest), s.program) // which does no harm if the library is not loaded
	cmd.Stdin, cmd.Stdout, cmd.Env = requests, preloaded, append(slices.Clip(env), "LD_PRELOAD=/proc/self/fd/1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread() // Pdeathsig follows the thread, for the commands too
	defer runtime.UnlockOSThread()
	return cmd.Run()
}

// Fork starts a command as a child of this process, in a process group of its own. It returns nil if it has not.
func (s *Server) Fork(argv []string, stdout, stderr *os.File) *os.Process {
	if s == nil || argv[0] != s.program {
		return nil
	}
	pid, err := s.request(argv, stdout, stderr)
	if err != nil {
		return nil
	}
	_ = syscall.Setpgid(pid, pid)     // as it does itself, but it may be killed before that
	process, _ := os.FindProcess(pid) // it cannot fail on Linux
	return process
}

func (s *Server) request(argv []string, stdout, stderr *os.File) (int, error) {
	words := []byte(strings.Join(argv, "\x00") + "\x00")
	if len(words) > longest || strings.Count(string(words), "\x00") != len(argv) {
		return 0, syscall.EINVAL
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	rights := syscall.UnixRights(int(stdout.Fd()), int(stderr.Fd()))
	if err := syscall.Sendmsg(int(s.socket.Fd()), words, rights, nil, syscall.MSG_NOSIGNAL); err != nil {
		return 0, err
	}
	var answer [4]byte
	if _, err := io.ReadFull(s.socket, answer[:]); err != nil {
		return 0, err
	}
	pid := int32(binary.NativeEndian.Uint32(answer[:]))
	if pid <= 0 {
		return 0, errors.New("the server could not fork")
	}
	return int(pid), nil
}

// Stop is for when all commands have finished.
func (s *Server) Stop() {
	if s == nil {
		return
	}
	_ = s.socket.Close() // at which it exits
	<-s.exited
}
