package cache

import (
	"crypto/sha256"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"
)

// A stamp changes whenever its file does. That of a missing file is zero.
type stamp struct {
	Device, Inode uint64
	Size, Changed int64
	Type          fs.FileMode
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	st := info.Sys().(*syscall.Stat_t)
	return stamp{st.Dev, st.Ino, st.Size, st.Ctim.Nano(), info.Mode().Type()}
}

func (s stamp) exists() bool { return s != stamp{} }

func (s stamp) isFile() bool { return s.exists() && s.Type.IsRegular() }

// since reports whether the file may have changed since then. Files are dated by a
// clock that lags by up to a tick, and some file systems keep only even seconds.
func (s stamp) since(then time.Time) bool {
	margin := 10 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 {
		margin = 2 * time.Second
	}
	return s.Changed >= then.Add(-margin).UnixNano()
}

// A disk reads each version of a file or folder once, since the passes share most of them.
type disk struct {
	digests  memo[digest]
	texts    memo[text]
	listings memo[[]string]
	// stamps, if set, has each path looked at once. That is for while no job runs.
	stamps map[string]stamp
}

func (d *disk) stamp(path string) stamp {
	s, known := d.stamps[path]
	if !known {
		if s = stampOf(path); d.stamps != nil {
			d.stamps[path] = s
		}
	}
	return s
}

type text struct {
	digest
	scan
}

func (d *disk) digest(path string, s stamp) (digest, error) {
	return d.digests.get(s, func() (digest, error) {
		h := sha256.New()
		err := copyFile(h, path)
		return digest(h.Sum(nil)), err
	})
}

func (d *disk) text(path string, s stamp) (text, error) {
	return d.texts.get(s, func() (text, error) {
		data, err := os.ReadFile(path)
		return text{sha256.Sum256(data), scanText(data)}, err
	})
}

func (d *disk) listing(path string, s stamp) ([]string, error) {
	return d.listings.get(s, func() (names []string, err error) {
		entries, err := os.ReadDir(path)
		for _, e := range entries {
			names = append(names, e.Name())
		}
		return names, err
	})
}

type memo[T any] struct{ known sync.Map }

func (m *memo[T]) get(s stamp, read func() (T, error)) (T, error) {
	if known, ok := m.known.Load(s); ok {
		return known.(T), nil
	}
	fresh := s.since(time.Now()) // it could change again, and keep the stamp
	value, err := read()
	if err == nil && !fresh {
		m.known.Store(s, value)
	}
	return value, err
}
