package inputs

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"
	"time"
)

// A nameTree holds names by their parts, in lower case for the file systems that ignore it.
type nameTree map[string]nameTree

// A search looks for names in a root, at the cost of listing the folders.
type search struct {
	*Tracker
	root           string
	found, folders []File
	err            error
}

func treeOf(names []string) nameTree {
	tree := make(nameTree, len(names))
	for _, name := range names {
		node := tree
		for name = strings.ToLower(name); name != ""; {
			var part string
			part, name, _ = strings.Cut(name, "/")
			if part == "" || part == "." {
				continue
			}
			below := node[part]
			if below == nil && name != "" {
				below = nameTree{}
			}
			node[part], node = below, below
		}
	}
	return tree
}

func (t *Tracker) search(root string, tree nameTree) *search {
	s := &search{Tracker: t, root: root}
	s.walk(File{Path: root, Stamp: s.stamp(root)}, tree)
	return s
}

// searchAll also returns the files that it has found.
func (t *Tracker) searchAll(paths, names []string, started time.Time) (roots []Root, found []File, err error) {
	tree := treeOf(names)
	for _, path := range paths {
		s := t.search(path, tree)
		if s.err != nil {
			return nil, nil, s.err
		}
		for i, f := range s.folders {
			if t.changedSince(started, f.Path, f.Stamp) {
				s.folders[i].Stamp.Changed = -1 // it will be listed again
			}
		}
		roots, found = append(roots, Root{path, s.digest(), s.folders}), append(found, s.found...)
	}
	return roots, found, nil
}

// checkRoots searches again only where a folder has changed.
func (t *Tracker) checkRoots(m Manifest) error {
	var tree nameTree
	for _, root := range m.Roots {
		if t.IsUnchanged(root.Folders) {
			continue
		}
		if tree == nil {
			tree = treeOf(m.Names)
		}
		if s := t.search(root.Path, tree); s.err != nil || !bytes.Equal(s.digest(), root.Found) {
			return errors.New("a header has come or gone on the include path")
		}
	}
	return nil
}

func (s *search) walk(dir File, tree nameTree) {
	s.folders = append(s.folders, dir)
	if !dir.Stamp.Type.IsDir() {
		return
	}
	listing, err := s.listing(dir.Path, dir.Stamp)
	s.err = errors.Join(s.err, err)
	for _, name := range append(slices.Clip(listing), "..") {
		below, wanted := tree[strings.ToLower(name)]
		if !wanted {
			continue
		}
		f := File{Path: dir.Path + "/" + name}
		f.Stamp = s.stamp(f.Path)
		switch {
		case f.Stamp.IsFile():
			s.found = append(s.found, f)
		case len(below) > 0 || !f.Stamp.Exists(): // a link that dangles may not do so for ever
			s.walk(f, below)
		}
	}
}

// digest is the same wherever the root lies.
func (s *search) digest() []byte {
	h := sha256.New()
	for _, f := range s.found {
		h.Write([]byte(f.Path[len(s.root):] + "\x00"))
	}
	return h.Sum(nil)
}
