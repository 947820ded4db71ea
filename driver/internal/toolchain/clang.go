// Package toolchain finds clang and what offloading needs beside it. It looks at
// files, and runs a program only where they do not tell.
package toolchain

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"goffload/driver/internal/clang"
)

// A Clang is an installed clang.
type Clang struct {
	Path        string
	Major       int
	ResourceDir string
}

// FindClang returns the named clang, or with no name the first of clang.Names that will do.
func FindClang(name string) (*Clang, error) {
	if name != "" {
		c, err := inspectClang(name)
		if err != nil {
			return nil, fmt.Errorf("cannot use %s as clang: %w; set GOFFLOAD_CLANG or --goffload-clang to clang %d to %d",
				name, err, clang.Oldest, clang.Newest)
		}
		return c, nil
	}
	for _, name := range clang.Names() {
		if c, err := inspectClang(name); err == nil {
			return c, nil
		}
	}
	return nil, fmt.Errorf("found no clang %d to %d; install one (on Debian: apt install clang-%[1]d), or set GOFFLOAD_CLANG",
		clang.Oldest, clang.Newest)
}

func inspectClang(name string) (*Clang, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(filepath.Base(resolved), "goffload") {
		return nil, errors.New("it is goffload itself")
	}
	c := &Clang{Path: path, ResourceDir: clang.ResourceDir(resolved)}
	if c.ResourceDir == "" { // it is a script, a program such as ccache, or one of several in a prefix
		out, err := exec.Command(path, "-print-resource-dir").Output()
		if err != nil {
			return nil, fmt.Errorf("it does not answer -print-resource-dir (%w)", err)
		}
		c.ResourceDir = strings.TrimSpace(string(out))
	}
	major, supported := clang.Major(c.ResourceDir)
	if !supported {
		return nil, fmt.Errorf("its version is %s", filepath.Base(c.ResourceDir))
	}
	c.Major = major
	return c, nil
}

// LibDir returns the folder of the libraries that come with this clang.
func (c *Clang) LibDir() string { return filepath.Join(c.ResourceDir, "../..") }

// Files returns those that make up this clang, and the linker that it would run.
func (c *Clang) Files() []string {
	files := []string{c.Path, filepath.Join(c.LibDir(), "../bin/clang")}
	for _, library := range []string{"libLLVM.so.%d.1", "libLLVM-%d.so", "libclang-cpp.so.%d.1"} {
		files = append(files, filepath.Join(c.LibDir(), fmt.Sprintf(library, c.Major)))
	}
	linker, _ := exec.LookPath("ld")
	return append(append(files, linker), c.configurations()...)
}

// ProfileLibrary returns what code that was compiled with --coverage calls, if it is installed.
func (c *Clang) ProfileLibrary() string {
	return cmp.Or(findFile("libclang_rt.profile-x86_64.a", c.ResourceDir+"/lib/linux"),
		findFile("libclang_rt.profile.a", glob(c.ResourceDir, "lib/x86_64-*")...))
}

// LLD returns LLVM's linker, if it is installed beside this clang.
func (c *Clang) LLD() string { return findFile("ld.lld", filepath.Join(c.LibDir(), "../bin")) }

// ConfigurationDirs are where distributions have clang look for files of options, besides its own folder.
func ConfigurationDirs() []string {
	users, _ := os.UserConfigDir()
	return []string{"/etc/clang", filepath.Join(users, "clang")}
}

func (c *Clang) configurations() (files []string) {
	for _, dir := range append(ConfigurationDirs(), filepath.Join(c.LibDir(), "../bin")) {
		files = append(files, glob(dir, "*.cfg")...)
	}
	return files
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
