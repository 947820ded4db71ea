// Package store keeps values under keys, and blobs under the digests of their contents, in a folder and on a team's
// server. Files appear whole, by a rename, and all that is read is checked.
package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"goffload/driver/internal/lock"
)

// folder is named after the version of the format. Versions share nothing.
const folder = "results-2"

// A Digest is a key, or the name of a blob.
type Digest [sha256.Size]byte

// Hash returns a key that is the same on any machine.
func Hash(parts ...string) Digest {
	var text []byte
	for _, part := range parts {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	return sha256.Sum256(text)
}

// A Store serves one build.
type Store struct {
	Dir     string
	salt    string
	scratch string       // the name of the build's temporary folder
	added   atomic.Int64 // bytes, by this process
}

// Open writes nothing. The salt is whatever all results may depend on.
func Open(root, salt, scratch string) *Store {
	return &Store{Dir: filepath.Join(root, folder), salt: salt, scratch: filepath.Base(scratch)}
}

// Key returns one for this machine's tools, which is the same whatever a build's temporary folder is called.
func (s *Store) Key(parts ...any) Digest {
	return sha256.Sum256([]byte(strings.ReplaceAll(fmt.Sprintf("%q%q", s.salt, parts), s.scratch, "")))
}

// NamesScratch reports whether data has the name of the build's temporary folder, and so would be wrong for another.
func (s *Store) NamesScratch(data []byte) bool { return bytes.Contains(data, []byte(s.scratch)) }

// Path returns where a value or a blob is kept.
func (s *Store) Path(name Digest) string { return filepath.Join(s.Dir, name.path()) }

func (d Digest) path() string {
	text := hex.EncodeToString(d[:20])
	return text[:2] + "/" + text[2:]
}

var errCorrupt = errors.New("corrupt")

// Load reads what Save wrote. The error for a missing key is os.ErrNotExist.
func (s *Store) Load(key Digest, value any) error {
	data, err := os.ReadFile(s.Path(key))
	if err != nil {
		return err
	}
	touch(s.Path(key))
	return decode(key, data, value)
}

// Save keeps a value that gob can encode.
func (s *Store) Save(key Digest, value any) error {
	data, err := encode(key, value)
	if err == nil {
		_, err = s.put(bytes.NewReader(data), func(Digest) Digest { return key })
	}
	return err
}

// Note keeps a text for later builds, if it can.
func (s *Store) Note(topic, text string) { _ = s.Save(s.Key("note", topic), text) }

// Noted returns it, or nothing.
func (s *Store) Noted(topic string) (text string) {
	_ = s.Load(s.Key("note", topic), &text)
	return text
}

// Lock has builds that would make the same value wait for one of them.
func (s *Store) Lock(ctx context.Context, key Digest) (*lock.Lock, error) {
	return lock.Take(ctx, filepath.Join(s.Dir, fmt.Sprintf("%02x.lock", key[0])))
}

func encode(key Digest, value any) ([]byte, error) {
	var body bytes.Buffer
	err := gob.NewEncoder(&body).Encode(value)
	sum := seal(key, body.Bytes())
	return append(sum[:], body.Bytes()...), err
}

func decode(key Digest, data []byte, value any) error {
	if len(data) < len(key) {
		return errCorrupt
	}
	body := data[len(key):]
	if Digest(data) != seal(key, body) || gob.NewDecoder(bytes.NewReader(body)).Decode(value) != nil {
		return errCorrupt
	}
	return nil
}

func seal(key Digest, body []byte) Digest {
	h := sha256.New()
	h.Write(key[:])
	h.Write(body)
	return Digest(h.Sum(nil))
}

func (s *Store) put(r io.Reader, name func(contents Digest) Digest) (Digest, error) {
	f, err := s.create()
	if err != nil {
		return Digest{}, err
	}
	h := sha256.New()
	size, err := io.Copy(io.MultiWriter(f, h), r)
	contents := Digest(h.Sum(nil))
	path := s.Path(name(contents))
	if err = cmp.Or(err, f.Close(), os.MkdirAll(filepath.Dir(path), 0o777)); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return Digest{}, errors.Join(err, os.Remove(f.Name()))
	}
	s.added.Add(size)
	return contents, nil
}

// create makes a file that others can read, if the umask allows. One that a killed build
// leaves is evicted like any other.
func (s *Store) create() (*os.File, error) {
	dir := filepath.Join(s.Dir, "partial")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(dir, rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// touch puts a file last in line for eviction.
func touch(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) } // a read-only store evicts nothing
