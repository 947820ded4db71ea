package cache

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// An observation is what a run of clang could see of the disk: the files that it read,
// and which of the names that it may have looked for were in the folders that it may
// have searched. The second part is how a new header that shadows an old one is noticed.
type observation struct {
	Files []file
	// Probed are single paths of which it matters only whether they exist.
	Probed []file

	Roots, Names []string
	Found        digest
	// Folders are those that were listed to find that out. While none changes, Found cannot.
	Folders []file

	Queries []string // the macros that stand for __has_include
}

type file struct {
	Path     string
	Stamp    stamp
	Contents []byte // its digest; gob would take an array byte by byte
}

// A reading is what clang says of a run, with what its arguments add.
type reading struct {
	started time.Time
	files   []string
	dirs    []string // the include path, with its missing folders
	args    []string
	given   []byte        // the text of a source that is in the key, and so not among the files
	before  []observation // of the precompiled headers
	forced  []string      // the names given to -include, which are looked for in the working folder first
}

var errChanging = errors.New("a file changed while it was in use")

// observe also reports whether the text asks for something that cannot be observed.
func (c *Cache) observe(r reading) (o observation, volatile bool, err error) {
	args := scanText(append(definitionsIn(r.args), r.given...))
	directives := []string{args.directives}
	roots, names, volatile := setOf(r.dirs), setOf(args.names, r.forced), args.volatile
	for _, path := range r.files {
		s := stampOf(path)
		if !s.isFile() || c.changedSince(r.started, path, s) {
			return o, false, errChanging
		}
		t, err := c.disk.text(path, s)
		if err != nil {
			return o, false, err
		}
		o.Files, volatile = append(o.Files, file{path, s, t.digest[:]}), volatile || t.volatile
		directives = append(directives, t.directives)
		dir, _ := filepath.Split(path)
		roots[dir+"."] = true // for its own #include "..."
		maps.Copy(names, setOf(t.names, namesFor(path, r.dirs)))
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if filepath.IsAbs(name) || slices.Contains(r.forced, name) {
			o.Probed = append(o.Probed, file{Path: name, Stamp: stampOf(name)})
		}
		if !filepath.IsAbs(name) {
			o.Names = append(o.Names, name)
		}
	}
	o.Roots = slices.Sorted(maps.Keys(roots))
	s := c.search(o)
	for _, f := range slices.Concat(s.found, o.Probed) {
		if f.Stamp.isFile() && c.changedSince(r.started, f.Path, f.Stamp) {
			return o, false, errChanging
		}
	}
	for i, f := range s.folders {
		if c.changedSince(r.started, f.Path, f.Stamp) {
			s.folders[i].Stamp.Changed = -1 // it will be listed again
		}
	}
	o.Found, o.Folders, o.Files = s.digest(strings.Clone), s.folders, withOtherNames(o.Files, s.found)
	earlier, err := c.precompiledDirectives(r.before, directives)
	queries, onlyLiterals := followQueries(append(directives, earlier...))
	o.Queries = queries
	return o, volatile || !onlyLiterals, errors.Join(s.err, err)
}

// precompiledDirectives reads those of the precompiled headers, if the later ones ask for a header at all.
func (c *Cache) precompiledDirectives(before []observation, later []string) (directives []string, err error) {
	isUsed := func(query string) bool {
		return slices.ContainsFunc(later, func(text string) bool { return strings.Contains(text, query) })
	}
	if !slices.ContainsFunc(before, func(o observation) bool { return slices.ContainsFunc(o.Queries, isUsed) }) {
		return nil, nil
	}
	for _, o := range before {
		for _, f := range o.Files {
			t, err := c.disk.text(f.Path, stampOf(f.Path))
			if err != nil {
				return nil, err
			}
			directives = append(directives, t.directives)
		}
	}
	return directives, nil
}

type identity struct{ device, inode uint64 }

func (s stamp) identity() identity { return identity{s.Device, s.Inode} }

// withOtherNames adds the links by which clang may have reached a file too. It lists only one name of each.
func withOtherNames(read, found []file) []file {
	byIdentity, listed := map[identity]file{}, map[string]bool{}
	for _, f := range read {
		byIdentity[f.Stamp.identity()], listed[filepath.Clean(f.Path)] = f, true
	}
	for _, f := range found {
		if same, ok := byIdentity[f.Stamp.identity()]; ok && !listed[filepath.Clean(f.Path)] {
			read, listed[filepath.Clean(f.Path)] = append(read, file{f.Path, same.Stamp, same.Contents}), true
		}
	}
	return read
}

// changedSince knows that what goffload installs never changes, however new it is.
func (c *Cache) changedSince(then time.Time, path string, s stamp) bool {
	return s.since(then) && !strings.HasPrefix(path, c.Root+"/headers-") && !strings.HasPrefix(path, c.Root+"/omp-")
}

// namesFor returns those by which a macro could have named a file.
func namesFor(path string, dirs []string) []string {
	names := []string{filepath.Base(path)}
	if !filepath.IsAbs(path) { // clang leaves out a leading "./"
		names = append(names, path)
	}
	for _, dir := range dirs {
		if name, ok := strings.CutPrefix(path, strings.TrimPrefix(strings.TrimSuffix(dir, "/")+"/", "./")); ok {
			names = append(names, name)
		}
	}
	return names
}

func setOf(lists ...[]string) map[string]bool {
	set := map[string]bool{}
	for _, item := range slices.Concat(lists...) {
		set[item] = true
	}
	return set
}

// change returns why clang would not see the same again, or nil. Unless inodes matter, a copy of a file will do.
// The names that were found are compared as they are spelled.
func (c *Cache) change(o observation, inodes bool, spell func(string) string) error {
	// #pragma once goes by whether two names are of one file.
	then, now := map[identity]identity{}, map[identity]identity{}
	for _, f := range o.Files {
		s := c.disk.stamp(f.Path)
		isSame := (then[s.identity()] == identity{} || then[s.identity()] == f.Stamp.identity()) &&
			(now[f.Stamp.identity()] == identity{} || now[f.Stamp.identity()] == s.identity())
		then[s.identity()], now[f.Stamp.identity()] = f.Stamp.identity(), s.identity()
		if isSame && s != f.Stamp {
			isSame = s.isFile() && s.Size == f.Stamp.Size && (!inodes || s.identity() == f.Stamp.identity()) && c.hasContents(f, s)
		}
		if !isSame {
			return fmt.Errorf("%s has changed", f.Path)
		}
	}
	if i := slices.IndexFunc(o.Probed, func(f file) bool { return stampOf(f.Path).isFile() != f.Stamp.isFile() }); i >= 0 {
		return fmt.Errorf("%s has come or gone", o.Probed[i].Path)
	}
	if c.disk.isUnchanged(o.Folders) {
		return nil
	}
	if s := c.search(o); s.err != nil || s.digest(spell) != o.Found {
		return errors.New("a header has come or gone on the include path")
	}
	return nil
}

func (c *Cache) hasContents(f file, s stamp) bool {
	contents, err := c.disk.digest(f.Path, s)
	return err == nil && bytes.Equal(contents[:], f.Contents)
}

func (d *disk) isUnchanged(files []file) bool {
	return !slices.ContainsFunc(files, func(f file) bool { return d.stamp(f.Path) != f.Stamp })
}

// A nameTree holds names by their parts, in lower case for the file systems that ignore it.
type nameTree map[string]nameTree

// A search looks for every name in every root, at the cost of listing the folders.
type search struct {
	*disk
	found, folders []file
	err            error
}

func (c *Cache) search(o observation) *search {
	tree := nameTree{}
	for _, name := range o.Names {
		node := tree
		for part := range strings.SplitSeq(strings.ToLower(name), "/") {
			if part == "" || part == "." {
				continue
			}
			if node[part] == nil {
				node[part] = nameTree{}
			}
			node = node[part]
		}
	}
	s := &search{disk: &c.disk}
	for _, root := range o.Roots {
		s.walk(file{Path: root, Stamp: s.stamp(root)}, tree)
	}
	return s
}

func (s *search) walk(dir file, tree nameTree) {
	if s.folders = append(s.folders, dir); !dir.Stamp.Type.IsDir() {
		return
	}
	listing, err := s.listing(dir.Path, dir.Stamp)
	s.err = errors.Join(s.err, err)
	for _, name := range append(slices.Clip(listing), "..") {
		below, wanted := tree[strings.ToLower(name)]
		if !wanted {
			continue
		}
		f := file{Path: dir.Path + "/" + name}
		switch f.Stamp = s.stamp(f.Path); {
		case f.Stamp.isFile():
			s.found = append(s.found, f)
		case len(below) > 0 || !f.Stamp.exists(): // a link that dangles may not do so for ever
			s.walk(f, below)
		}
	}
}

func (s *search) digest(spell func(string) string) digest {
	h := sha256.New()
	for _, f := range s.found {
		h.Write(fmt.Append(nil, spell(f.Path), "\x00"))
	}
	return digest(h.Sum(nil))
}
