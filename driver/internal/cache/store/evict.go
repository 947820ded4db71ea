package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"goffload/driver/internal/lock"
)

type storedFile struct {
	path string
	size int64
	used time.Time
}

// list passes over what vanishes meanwhile.
func list(dir string) (files []storedFile, total int64) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || filepath.Dir(path) == "." {
			return nil //nolint:nilerr // as above
		}
		if info, err := d.Info(); err == nil {
			files, total = append(files, storedFile{filepath.Join(dir, path), info.Size(), info.ModTime()}), total+info.Size()
		}
		return nil
	})
	return files, total
}

// Size returns the bytes that results and precompiled headers take under root.
func Size(root string) int64 {
	_, total := list(filepath.Join(root, folder))
	return total
}

// Clear removes them. Builds that are running lose only time.
func Clear(root string) (err error) {
	files, _ := list(filepath.Join(root, folder))
	for _, f := range append(files, storedFile{path: filepath.Join(root, folder, tallyFile)}) {
		if e := os.Remove(f.path); !errors.Is(e, fs.ErrNotExist) {
			err = errors.Join(err, e)
		}
	}
	return err
}

// tallyFile holds an estimate of the size from above, so that few builds have to list the store.
const tallyFile = "size"

// Trim counts what was added, and removes what has been unused for longest if that is too much.
func (s *Store) Trim(ctx context.Context, limit int64) error {
	added := s.added.Swap(0)
	if added == 0 {
		return nil
	}
	path := filepath.Join(s.Dir, tallyFile)
	held, err := lock.Take(ctx, path+".lock")
	if err != nil {
		return err
	}
	defer held.Release()
	text, _ := os.ReadFile(path)
	total, err := strconv.ParseInt(string(text), 10, 64)
	if total += added; err != nil || total < added || total > limit {
		total = s.evict(limit)
	}
	return os.WriteFile(path, strconv.AppendInt(nil, total, 10), 0o666)
}

// evict leaves room, so that the next build does not have to do it again.
func (s *Store) evict(limit int64) (left int64) {
	files, left := list(s.Dir)
	slices.SortFunc(files, func(a, b storedFile) int { return a.used.Compare(b.used) })
	for _, f := range files {
		if left > limit-limit/10 && os.Remove(f.path) == nil {
			left -= f.size
		}
	}
	return left
}
