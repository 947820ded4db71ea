package cache

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"hash"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"
)

// folder is named after the version of the format. Versions share nothing.
const folder = "results-2"

type digest [sha256.Size]byte

// A store holds entries under their keys, and blobs under the digests of their contents.
// Files appear whole, by a rename, and all that is read is checked.
type store struct {
	dir   string
	added atomic.Int64 // bytes, by this process
}

// An entry is what a job did.
type entry struct {
	Seen           []observation // it holds while these do
	Outputs        []blob
	Stdout, Stderr []byte

	// Those of a command have a digest of all that it read, and any folders without which they do not hold.
	Reads digest
	Only  []string
}

// A blob has a checksum too, which is several times quicker to verify than its name.
type blob struct {
	Name  digest
	Check uint32
}

func newCheck() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

func (s *store) path(name digest) string {
	text := hex.EncodeToString(name[:20])
	return filepath.Join(s.dir, text[:2], text[2:])
}

var errCorrupt = errors.New("corrupt")

func (s *store) entry(key digest) (e entry, err error) {
	all, err := s.entries(key)
	if len(all) != 1 {
		return e, cmp.Or(err, errCorrupt)
	}
	return all[0], nil
}

func (s *store) entries(key digest) ([]entry, error) {
	data, err := os.ReadFile(s.path(key))
	if err != nil {
		return nil, err
	}
	touch(s.path(key))
	return decodeEntries(key, data)
}

func decodeEntries(key digest, data []byte) (all []entry, err error) {
	if len(data) < len(key) || digest(data) != seal(key, data[len(key):]) || gob.NewDecoder(bytes.NewReader(data[len(key):])).Decode(&all) != nil {
		return nil, errCorrupt
	}
	return all, nil
}

func encodeEntries(key digest, all []entry) ([]byte, error) {
	var body bytes.Buffer
	err := gob.NewEncoder(&body).Encode(all)
	sum := seal(key, body.Bytes())
	return append(sum[:], body.Bytes()...), err
}

func seal(key digest, body []byte) digest {
	h := sha256.New()
	h.Write(key[:])
	h.Write(body)
	return digest(h.Sum(nil))
}

func (s *store) putEntry(key digest, e entry) error { return s.putEntries(key, []entry{e}) }

func (s *store) putEntries(key digest, all []entry) error {
	data, err := encodeEntries(key, all)
	if err == nil {
		_, err = s.put(bytes.NewReader(data), func(digest) digest { return key })
	}
	return err
}

func (s *store) putBlob(r io.Reader) (blob, error) {
	check := newCheck()
	name, err := s.put(io.TeeReader(r, check), func(contents digest) digest { return contents })
	return blob{name, check.Sum32()}, err
}

// putFile refuses a file that has the word in it.
func (s *store) putFile(path string, word []byte) (blob, error) {
	f, err := os.Open(path)
	if err != nil {
		return blob{}, err
	}
	b, err := s.putBlob(io.TeeReader(f, &refuser{word: word}))
	return b, errors.Join(err, f.Close())
}

// A refuser fails once a word has been written to it.
type refuser struct{ word, window []byte }

func (r *refuser) Write(data []byte) (int, error) {
	r.window = append(r.window, data...)
	if bytes.Contains(r.window, r.word) {
		return 0, errUnfit
	}
	r.window = append(r.window[:0], r.window[max(0, len(r.window)-len(r.word)):]...)
	return len(data), nil
}

func (s *store) put(r io.Reader, name func(contents digest) digest) (digest, error) {
	f, err := s.create()
	if err != nil {
		return digest{}, err
	}
	h := sha256.New()
	size, err := io.Copy(io.MultiWriter(f, h), r)
	contents := digest(h.Sum(nil))
	path := s.path(name(contents))
	if err = cmp.Or(err, f.Close(), os.MkdirAll(filepath.Dir(path), 0o777)); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return digest{}, errors.Join(err, os.Remove(f.Name()))
	}
	s.added.Add(size)
	return contents, nil
}

// create makes a file that others can read, if the umask allows. One that a killed build
// leaves is evicted like any other.
func (s *store) create() (*os.File, error) {
	dir := filepath.Join(s.dir, "partial")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(dir, rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// read copies a blob out. If it is corrupt, that shows only at the end.
func (s *store) read(b blob, w io.Writer) error {
	check := newCheck()
	if err := copyFile(io.MultiWriter(w, check), s.path(b.Name)); err != nil || check.Sum32() != b.Check {
		return cmp.Or(err, errCorrupt)
	}
	touch(s.path(b.Name))
	return nil
}

func (s *store) restore(b blob, path string) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(s.read(b, f), f.Close())
}

func copyFile(w io.Writer, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, f)
	return errors.Join(err, f.Close())
}

// touch puts a file last in line for eviction.
func touch(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) } // a read-only store evicts nothing
