// Package headers holds the headers that goffload puts in front of clang, and
// the table of device math functions that some of them are generated from.
package headers

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed all:include
var static embed.FS

// The folders of Files.
const (
	// BuiltinCUDA takes the place of a toolkit's include folder.
	BuiltinCUDA = "cuda"
	// Toolkit corrects how clang uses NVIDIA's headers. It is searched before both.
	Toolkit = "toolkit"
)

// Files returns every header, by its path.
func Files() (map[string][]byte, error) {
	files := map[string][]byte{
		BuiltinCUDA + "/goffload/device_math.h": cudaMathHeader(),
	}
	err := fs.WalkDir(static, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, "include/")], err = static.ReadFile(path)
		}
		return err
	})
	return files, err
}
