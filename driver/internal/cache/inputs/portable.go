package inputs

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Folders replaces those that lie elsewhere for another checkout or machine by placeholders, and puts them back.
type Folders interface {
	Hide(text string) string
	Show(text string) string
}

// A Portable is one manifest for a whole command, with placeholders in its paths.
type Portable struct {
	Manifest
	Digest []byte // of all but its stamps
}

// MakePortable joins the manifests of passes, which are much the same. It fails if the disk has changed under them.
func (t *Tracker) MakePortable(manifests []Manifest, folders Folders) (p Portable, err error) {
	files, probed, names, roots := map[string]File{}, map[string]File{}, map[string]bool{}, map[string]bool{}
	for _, m := range manifests {
		if !addFiles(files, m.Files) || !addFiles(probed, m.Probed) {
			return p, errChanging
		}
		maps.Copy(names, setOf(m.Names))
		for _, root := range m.Roots {
			roots[root.Path] = true
		}
	}
	byPath := func(a, b File) int { return cmp.Compare(a.Path, b.Path) }
	p.Files, p.Probed = slices.SortedFunc(maps.Values(files), byPath), slices.SortedFunc(maps.Values(probed), byPath)
	p.Names = slices.Sorted(maps.Keys(names))
	if p.Roots, _, err = t.searchAll(slices.Sorted(maps.Keys(roots)), p.Names, time.Now()); err != nil {
		return p, err
	}
	for _, m := range manifests { // only now, so that what was just found is what the passes saw
		if t.checkRoots(m) != nil {
			return p, errChanging
		}
	}
	p.Manifest = p.renamed(folders.Hide)
	h := sha256.New()
	for _, f := range p.Files {
		h.Write(fmt.Appendf(nil, "%q%x", f.Path, f.Contents))
	}
	for _, root := range p.Roots {
		h.Write(root.Found)
	}
	p.Digest = h.Sum(nil)
	return p, nil
}

// addFiles reports false if one was seen in two states.
func addFiles(byPath map[string]File, files []File) bool {
	for _, f := range files {
		known, isKnown := byPath[f.Path]
		if !isKnown {
			byPath[f.Path] = f
		} else if !slices.Equal(known.Contents, f.Contents) || known.Stamp.IsFile() != f.Stamp.IsFile() {
			return false
		}
	}
	return true
}

// ChangeHere is Change for a manifest that may come from elsewhere. The tracker has to be frozen.
func (t *Tracker) ChangeHere(p Portable, inodes bool, folders Folders) error {
	m := p.renamed(folders.Show)
	t.stampAhead(m.Files)
	return t.change(m, inodes)
}

func (m Manifest) renamed(rename func(string) string) Manifest {
	renamed := func(files []File) []File {
		files = slices.Clone(files)
		for i := range files {
			files[i].Path = rename(files[i].Path)
		}
		return files
	}
	m.Files, m.Probed, m.Roots = renamed(m.Files), renamed(m.Probed), slices.Clone(m.Roots)
	for i, root := range m.Roots {
		m.Roots[i] = Root{rename(root.Path), root.Found, renamed(root.Folders)}
	}
	return m
}
