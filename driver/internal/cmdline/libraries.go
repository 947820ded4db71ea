package cmdline

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goffload/internal/lazy"
	"goffload/internal/target"
)

// systemLibraryDirs are where a linker looks after the user's folders.
var systemLibraryDirs = []string{
	"/usr/local/lib/x86_64-linux-gnu", "/usr/local/lib64", "/usr/local/lib",
	"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib",
}

var (
	linkerInput    = lazy.Regexp(`\.(o|obj|a|so[.\d]*)$`)
	runtimeLibrary = lazy.Regexp(`^(?:-l(?::lib)?|(?:[^-].*/|/)?lib)(?:(cudart|cudart_static|cudadevrt)|omptarget)(?:\.a|\.so[.\d]*)?$`)
)

// runtimeIn returns the language whose runtime a word for the linker names.
func runtimeIn(word string) target.Language {
	if companionIn(word) != "" {
		return target.CUDA
	}
	if !strings.Contains(word, "cuda") && !strings.Contains(word, "omptarget") {
		return target.Plain
	}
	switch m := runtimeLibrary().FindStringSubmatch(word); {
	case m == nil:
		return target.Plain
	case m[1] == "":
		return target.OpenMP
	}
	return target.CUDA
}

var companionLibrary = lazy.Regexp(`^(?:-l(?::lib)?|(?:[^-].*/|/)?lib)(cuda|cublas|cublasLt|curand|nvrtc)(?:\.so[.\d]*)?$`)

func companionIn(word string) string {
	if !strings.Contains(word, "cu") && !strings.Contains(word, "nvrtc") {
		return ""
	}
	if m := companionLibrary().FindStringSubmatch(word); m != nil && (strings.HasPrefix(word, "-l") || strings.Contains(word, ".so")) {
		return m[1]
	}
	return ""
}

// Companion returns which of the shared libraries that go with CUDA's runtime the argument names, if any.
func (a Arg) Companion() string {
	if a.Runtime != target.CUDA {
		return ""
	}
	if a.Name == "-l" {
		return companionIn("-l" + a.Value)
	}
	return companionIn(a.Value)
}

// CanFind reports whether the linker would find the library that an argument names, with some more folders to look in.
func (c *Command) CanFind(a Arg, more []string) bool {
	name, searched := strings.CutPrefix(a.Value, "-l")
	if searched || a.Name == "-l" {
		return findLibrary(name, slices.Concat(c.RuntimeDirs(), more, systemLibraryDirs), false) != nil
	}
	_, err := os.Stat(a.Value)
	return err == nil
}

var libgomp = lazy.Regexp(`^-lgomp$|(^|[/:])libgomp\.(a|so[.\d]*)$`)

// IsLibgomp reports whether the argument names GCC's OpenMP library.
func (a Arg) IsLibgomp() bool {
	return a.Name == "" && libgomp().MatchString(a.Value) || slices.ContainsFunc(a.linkerWords(), libgomp().MatchString)
}

// NamesRuntime reports whether a library of the language's runtime is among the arguments.
func (c *Command) NamesRuntime(language target.Language) bool {
	return slices.ContainsFunc(c.Args, func(a Arg) bool { return a.Runtime == language })
}

// CUDARuntime says how the command would have NVIDIA's runtime linked: "static",
// "shared" or "none", or "" if it does not say.
func (c *Command) CUDARuntime() (how string) {
	for _, a := range c.Args {
		if a.Runtime == target.CUDA && strings.Contains(filepath.Base(a.Value), "cudart_static") {
			how = "static"
		} else if a.Runtime == target.CUDA && strings.Contains(filepath.Base(a.Value), "cudart") {
			how = "shared"
		}
	}
	return cmp.Or(how, c.Last("-cudart=").Value)
}

// RuntimeDirs returns the folders in which the link would find NVIDIA's runtime,
// as far as the command names them.
func (c *Command) RuntimeDirs() (dirs []string) {
	for _, a := range c.Args {
		if a.Name == "-L" {
			dirs = append(dirs, a.Value)
		} else if a.Name == "" && a.Runtime == target.CUDA {
			dirs = append(dirs, filepath.Dir(a.Value))
		}
	}
	return dirs
}

// linkerWords returns what an option passes on, as far as that may name a file.
func (a Arg) linkerWords() []string {
	switch a.Name {
	case "-l", "-L":
		return []string{a.Name + a.Value}
	case "-Xlinker", "-Xcompiler":
		return []string{a.Value}
	case "-Wl,":
		return strings.Split(a.Value, ",")
	}
	return nil
}

// LinkerDepfile returns the one that the linker is asked to write, if any.
func (c *Command) LinkerDepfile() (path string) {
	var words []string
	for _, a := range c.All("-Xlinker", "-Wl,") {
		words = append(words, a.linkerWords()...)
	}
	for i, word := range words {
		if name, value, attached := strings.Cut(word, "="); name == "--dependency-file" && attached {
			path = value
		} else if word == "--dependency-file" && i+1 < len(words) {
			path = words[i+1]
		}
	}
	return path
}

// LinkerFiles returns the objects and libraries that a link may take symbols from,
// less the runtimes: those it names, also through -Wl, and those that -l finds. The
// list may include files that are neither.
func (r *Request) LinkerFiles(libraryPath []string) []string {
	var words, dirs, files []string
	for _, a := range r.Args {
		if a.Runtime != target.Plain {
			continue
		}
		switch a.Name {
		case "":
			if a.inputType() == "" {
				files = append(files, a.Value)
			}
		default:
			words = append(words, a.linkerWords()...)
		}
	}
	for i, word := range words {
		if word == "-L" && i+1 < len(words) {
			word += words[i+1]
		}
		if dir, ok := strings.CutPrefix(word, "-L"); ok {
			dirs = append(dirs, dir)
		}
	}
	dirs = slices.Concat(dirs, libraryPath, systemLibraryDirs)

	static, previous := r.Has("-static"), ""
	for _, word := range words {
		switch name, isLibrary := strings.CutPrefix(word, "-l"); {
		case word == "-Bstatic" || word == "-Bdynamic":
			static = word == "-Bstatic"
		case isLibrary:
			files = append(files, findLibrary(name, dirs, static)...)
		case linkerInput().MatchString(word) && !strings.HasPrefix(word, "-") && previous != "-soname" && previous != "-h":
			files = append(files, word)
		}
		previous = word
	}
	return files
}

// findLibrary returns the file that -lname stands for.
func findLibrary(name string, dirs []string, static bool) []string {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	file, exact := strings.CutPrefix(name, ":")
	if !exact {
		file = "lib" + name + ".a"
	}
	for _, dir := range dirs {
		if !exact && !static && exists(dir+"/lib"+name+".so") {
			return []string{dir + "/lib" + name + ".so"}
		}
		if exists(dir + "/" + file) {
			return []string{dir + "/" + file}
		}
	}
	return nil
}

// FindShared returns the path of a library in some folders or the system's, or "".
func FindShared(file string, dirs []string) string {
	return append(findLibrary(":"+file, slices.Concat(dirs, systemLibraryDirs), false), "")[0]
}
