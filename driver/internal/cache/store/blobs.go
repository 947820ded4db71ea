package store

import (
	"bytes"
	"cmp"
	"errors"
	"hash"
	"hash/crc32"
	"io"
	"os"
)

// A Blob has a checksum too, which is several times quicker to verify than its name.
type Blob struct {
	Name  Digest
	Check uint32
}

func newCheck() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

// Put keeps data, unless that names the build's temporary folder.
func (s *Store) Put(data []byte) (Blob, error) { return s.putBlob(bytes.NewReader(data)) }

// PutFile is Put for a file's contents.
func (s *Store) PutFile(path string) (Blob, error) {
	f, err := os.Open(path)
	if err != nil {
		return Blob{}, err
	}
	b, err := s.putBlob(f)
	return b, errors.Join(err, f.Close())
}

func (s *Store) putBlob(r io.Reader) (Blob, error) {
	check := newCheck()
	checked := io.TeeReader(r, io.MultiWriter(check, &refuser{word: []byte(s.scratch)}))
	name, err := s.put(checked, func(contents Digest) Digest { return contents })
	return Blob{name, check.Sum32()}, err
}

// A refuser fails once a word has been written to it.
type refuser struct{ word, window []byte }

func (r *refuser) Write(data []byte) (int, error) {
	r.window = append(r.window, data...)
	if bytes.Contains(r.window, r.word) {
		return 0, errors.New("it names a temporary file")
	}
	r.window = append(r.window[:0], r.window[max(0, len(r.window)-len(r.word)):]...)
	return len(data), nil
}

// Read returns a blob's contents.
func (s *Store) Read(b Blob) ([]byte, error) {
	data, err := os.ReadFile(s.Path(b.Name))
	check := newCheck()
	check.Write(data)
	return data, s.accept(b, check, err)
}

// Verify makes sure that another program can trust the blob's file.
func (s *Store) Verify(b Blob) error { return s.copy(b, io.Discard) }

// Restore copies a blob to a file, which is of no use if there is an error.
func (s *Store) Restore(b Blob, path string) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(s.copy(b, f), f.Close())
}

func (s *Store) copy(b Blob, w io.Writer) error {
	f, err := os.Open(s.Path(b.Name))
	if err != nil {
		return err
	}
	check := newCheck()
	_, err = io.Copy(io.MultiWriter(w, check), f)
	return s.accept(b, check, errors.Join(err, f.Close()))
}

func (s *Store) accept(b Blob, check hash.Hash32, err error) error {
	if err != nil || check.Sum32() != b.Check {
		return cmp.Or(err, errCorrupt)
	}
	touch(s.Path(b.Name))
	return nil
}
