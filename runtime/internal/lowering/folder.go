package lowering

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"goffload/runtime/internal/libc"
)

// A folder keeps images, which are code that the program will run. The zero folder keeps nothing.
type folder struct{ root *os.Root }

var complainOnce sync.Once

func complain(err error) {
	complainOnce.Do(func() {
		libc.Report("CPU images are made anew on every run (%v); set GOFFLOAD_CACHE to a folder of your own", err)
	})
}

func openFolder() folder {
	cache := libc.Getenv("GOFFLOAD_CACHE")
	if cache == "off" {
		return folder{}
	}
	root, err := openPrivate(cache)
	if err != nil {
		complain(err)
	}
	return folder{root}
}

// openPrivate checks the folder once it is open, so that it cannot be swapped for another.
func openPrivate(cache string) (*os.Root, error) {
	if cache == "" {
		dir, err := os.UserCacheDir()
		if cache = filepath.Join(dir, "goffload"); err != nil {
			return nil, err
		}
	}
	path := filepath.Join(cache, fmt.Sprint("lowered-", os.Geteuid()))
	if err := errors.Join(os.MkdirAll(cache, 0o777), os.MkdirAll(path, 0o700)); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	if info, err := root.Stat("."); err != nil || owner(info) != os.Geteuid() || info.Mode()&0o022 != 0 {
		return nil, errors.Join(fmt.Errorf("others can write to %s", path), root.Close())
	}
	return root, nil
}

func (f folder) read(name string) []byte {
	if f.root == nil {
		return nil
	}
	data, _ := f.root.ReadFile(name) // it is made if it is missing
	return data
}

func (f folder) write(name string, data []byte) {
	if f.root == nil {
		return
	}
	partial := name + "." + rand.Text()
	err := f.root.WriteFile(partial, data, 0o600)
	if err == nil {
		err = f.root.Rename(partial, name)
	}
	if err != nil {
		_ = f.root.Remove(partial) // if it was made at all
		complain(err)
	}
	f.trim(maxSize)
}

const maxSize = 1 << 30

// trim removes the oldest images that do not fit. What it cannot read or remove, another program has.
func (f folder) trim(room int64) {
	entries, _ := fs.ReadDir(f.root.FS(), ".")
	var images []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			images = append(images, info)
		}
	}
	slices.SortFunc(images, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, image := range images {
		if room -= image.Size(); room < 0 {
			_ = f.root.Remove(image.Name())
		}
	}
}

func (f folder) close() {
	if f.root != nil {
		_ = f.root.Close() // nothing is written through it any more
	}
}
