package cmdline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemLibraryDirs are where a linker looks after the user's folders.
var systemLibraryDirs = []string{
	"/usr/local/lib/x86_64-linux-gnu", "/usr/local/lib64", "/usr/local/lib",
	"/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib",
}

// LinkerFiles returns the objects and static archives that a link may take code
// from: those it names, also through -Wl, and those that -l finds. The list may
// include files that are neither.
func (r *Request) LinkerFiles(libraryPath string) []string {
	var words, dirs, files []string
	for _, a := range r.Args {
		switch a.Name {
		case "":
			if a.inputType() == "" {
				files = append(files, a.Value)
			}
		case "-l", "-L":
			words = append(words, a.Name+a.Value)
		case "-Xlinker":
			words = append(words, a.Value)
		case "-Wl,":
			words = append(words, strings.Split(a.Value, ",")...)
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
	dirs = slices.Concat(dirs, filepath.SplitList(libraryPath), systemLibraryDirs)

	static := r.Has("-static")
	for _, word := range words {
		switch name, isLibrary := strings.CutPrefix(word, "-l"); {
		case word == "-Bstatic" || word == "-Bdynamic":
			static = word == "-Bstatic"
		case isLibrary:
			files = append(files, findArchive(name, dirs, static)...)
		case strings.HasSuffix(word, ".a") || strings.HasSuffix(word, ".o"):
			files = append(files, word)
		}
	}
	return files
}

// findArchive returns the file that -lname stands for, unless that is a shared library.
func findArchive(name string, dirs []string, static bool) []string {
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
			return nil
		}
		if exists(dir + "/" + file) {
			return []string{dir + "/" + file}
		}
	}
	return nil
}
