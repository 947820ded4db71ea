// Package inputs tracks what a run of clang reads, and tells later whether it would read the same.
//
// Headers are in no key, since only clang knows which it will read. As in ccache, a manifest lists them. It also
// says which other candidates were on the include path, so a new header that would shadow an old one is a change.
// The usual check is one stat for each file and folder. A file with another stamp is compared by its contents.
package inputs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A Tracker serves one build. It reads each version of a file or folder once, since the passes share most of them.
type Tracker struct {
	Root    string // goffload's folder
	Store   string // the cache's, within that
	Scratch string // the build's temporary folder

	digests  memo[[]byte]
	texts    memo[Text]
	listings memo[[]string]
	stamps   map[string]Stamp // while the disk is taken to stand still
}

// IsTemporary reports whether a file passes between the build's jobs.
func (t *Tracker) IsTemporary(path string) bool { return strings.HasPrefix(path, t.Scratch+"/") }

// Freeze has each path looked at once, until thaw is called. No job may run meanwhile.
func (t *Tracker) Freeze() (thaw func()) {
	t.stamps = make(map[string]Stamp, 1024)
	return func() { t.stamps = nil }
}

func (t *Tracker) stamp(path string) Stamp {
	s, known := t.stamps[path]
	if known {
		return s
	}
	s = StampOf(path)
	if t.stamps != nil {
		t.stamps[path] = s
	}
	return s
}

// stampAhead looks at the files that are new to it on several cores. A compile reads some 500.
func (t *Tracker) stampAhead(files []File) {
	const share = 128
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool {
		_, known := t.stamps[f.Path]
		return known
	})
	var group sync.WaitGroup
	stamps := make([]Stamp, len(files))
	for start := 0; start < len(files); start += share {
		group.Go(func() {
			for i := start; i < min(start+share, len(files)); i++ {
				stamps[i] = StampOf(files[i].Path)
			}
		})
	}
	group.Wait()
	for i, f := range files {
		t.stamps[f.Path] = stamps[i]
	}
}

// Describe adds the stamps of the files that arguments name, such as the program, a library of bitcode or a list
// for a sanitizer. The last argument is an input or an output.
func (t *Tracker) Describe(argv []string) (words []string) {
	for i, word := range argv {
		words = append(words, word)
		for _, path := range PathsIn(word) {
			if i == len(argv)-1 || t.IsTemporary(path) {
				continue
			}
			if s := StampOf(path); s.IsFile() {
				words = append(words, fmt.Sprint(s))
			}
		}
	}
	return words
}

// PathsIn returns the parts of an argument that could name a file.
func PathsIn(word string) (paths []string) {
	_, value, _ := strings.Cut(word, "=")
	for _, path := range []string{word, value} {
		if path != "" && path[0] != '-' {
			paths = append(paths, path)
		}
	}
	return paths
}

// A Stamp changes whenever its file does. That of a missing file is zero.
type Stamp struct {
	Device, Inode uint64
	Size, Changed int64
	Type          fs.FileMode
}

// StampOf follows links.
func StampOf(path string) Stamp {
	var st syscall.Stat_t
	err := syscall.Stat(path, &st)
	for errors.Is(err, syscall.EINTR) {
		err = syscall.Stat(path, &st)
	}
	if err != nil {
		return Stamp{}
	}
	s := Stamp{Device: st.Dev, Inode: st.Ino, Size: st.Size, Changed: st.Ctim.Nano()}
	switch st.Mode & syscall.S_IFMT {
	case syscall.S_IFREG:
	case syscall.S_IFDIR:
		s.Type = fs.ModeDir
	default:
		s.Type = fs.ModeIrregular
	}
	return s
}

// Exists reports whether there is anything at the path.
func (s Stamp) Exists() bool { return s != Stamp{} }

// IsFile reports whether there is a regular file.
func (s Stamp) IsFile() bool { return s.Exists() && s.Type.IsRegular() }

// An Identity is the same for all of a file's names.
type Identity struct{ device, inode uint64 }

// Identity returns the file's.
func (s Stamp) Identity() Identity { return Identity{s.Device, s.Inode} }

// Tick is the most by which the clock that dates files can lag.
const Tick = 10 * time.Millisecond

// Since reports whether the file may have changed since then. Some file systems keep only even seconds.
func (s Stamp) Since(then time.Time) bool {
	margin := Tick
	if s.Changed%int64(time.Second) == 0 {
		margin = 2 * time.Second
	}
	return s.Changed >= then.Add(-margin).UnixNano()
}

// Digest returns the SHA-256 of a regular file.
func (t *Tracker) Digest(path string, s Stamp) ([]byte, error) {
	return t.digests.get(s, func() ([]byte, error) {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		h := sha256.New()
		_, err = io.Copy(h, f)
		return h.Sum(nil), errors.Join(err, f.Close())
	})
}

// A Text is what is known of a source or a header.
type Text struct {
	digest [sha256.Size]byte
	Scan
}

// Text reads one.
func (t *Tracker) Text(path string, s Stamp) (Text, error) {
	return t.texts.get(s, func() (Text, error) {
		data, err := os.ReadFile(path)
		return Text{sha256.Sum256(data), scanText(data)}, err
	})
}

func (t *Tracker) listing(path string, s Stamp) ([]string, error) {
	return t.listings.get(s, func() (names []string, err error) {
		entries, err := os.ReadDir(path)
		for _, e := range entries {
			names = append(names, e.Name())
		}
		return names, err
	})
}

type memo[T any] struct{ known sync.Map }

func (m *memo[T]) get(s Stamp, read func() (T, error)) (T, error) {
	if known, ok := m.known.Load(s); ok {
		return known.(T), nil
	}
	fresh := s.Since(time.Now()) // it could change again, and keep the stamp
	value, err := read()
	if err == nil && !fresh {
		m.known.Store(s, value)
	}
	return value, err
}
