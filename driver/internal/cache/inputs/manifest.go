package inputs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Manifest is what a run of clang could see of the disk: the files that it read, and which of
// the names that it may have looked for were in the folders that it may have searched.
type Manifest struct {
	Files []File
	// Probed are single paths of which it matters only whether they exist.
	Probed []File

	Names []string
	Roots []Root

	Queries []string // the macros that stand for __has_include
}

// A Root is a folder in which clang may have looked for the names.
type Root struct {
	Path  string
	Found []byte // a digest of those that are there
	// Folders are those that were listed to find that out. While none changes, Found cannot.
	Folders []File
}

// A File is a path, and what was there.
type File struct {
	Path     string
	Stamp    Stamp
	Contents []byte // its digest; gob would take an array byte by byte
}

// A reading is what clang says of a run, with what its arguments add.
type reading struct {
	started time.Time
	files   []string
	dirs    []string // the include path, with its missing folders
	args    []string
	given   []byte     // the text of a source that is in the key, and so not among the files
	before  []Manifest // of the precompiled headers
	forced  []string   // the names given to -include, which are looked for in the working folder first
}

var errChanging = errors.New("a file changed while it was in use")

// record returns the manifest with ErrVolatile too.
func (t *Tracker) record(r reading) (m Manifest, err error) {
	args := scanText(append(definitionsIn(r.args), r.given...))
	directives := []string{args.directives}
	roots, names, volatile := setOf(r.dirs), setOf(args.names, r.forced), args.volatile
	for _, path := range r.files {
		s := StampOf(path)
		if !s.IsFile() || t.changedSince(r.started, path, s) {
			return m, errChanging
		}
		text, err := t.Text(path, s)
		if err != nil {
			return m, err
		}
		m.Files = append(m.Files, File{path, s, text.digest[:]})
		volatile = volatile || text.volatile
		directives = append(directives, text.directives)
		dir, _ := filepath.Split(path)
		roots[dir+"."] = true // for its own #include "..."
		maps.Copy(names, setOf(text.names, namesFor(path, r.dirs)))
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if filepath.IsAbs(name) || slices.Contains(r.forced, name) {
			m.Probed = append(m.Probed, File{Path: name, Stamp: StampOf(name)})
		}
		if !filepath.IsAbs(name) {
			m.Names = append(m.Names, name)
		}
	}
	var found []File
	if m.Roots, found, err = t.searchAll(slices.Sorted(maps.Keys(roots)), m.Names, r.started); err != nil {
		return m, err
	}
	for _, f := range slices.Concat(found, m.Probed) {
		if f.Stamp.IsFile() && t.changedSince(r.started, f.Path, f.Stamp) {
			return m, errChanging
		}
	}
	m.Files = withOtherNames(m.Files, found)
	earlier, err := t.precompiledDirectives(r.before, directives)
	queries, onlyLiterals := followQueries(append(directives, earlier...))
	m.Queries = queries
	if volatile || !onlyLiterals {
		return m, cmp.Or(err, ErrVolatile)
	}
	return m, err
}

// precompiledDirectives reads those of the precompiled headers, if the later ones ask for a header at all.
func (t *Tracker) precompiledDirectives(before []Manifest, later []string) (directives []string, err error) {
	isUsed := func(query string) bool {
		return slices.ContainsFunc(later, func(text string) bool { return strings.Contains(text, query) })
	}
	if !slices.ContainsFunc(before, func(m Manifest) bool { return slices.ContainsFunc(m.Queries, isUsed) }) {
		return nil, nil
	}
	for _, m := range before {
		for _, f := range m.Files {
			text, err := t.Text(f.Path, StampOf(f.Path))
			if err != nil {
				return nil, err
			}
			directives = append(directives, text.directives)
		}
	}
	return directives, nil
}

// withOtherNames adds the links by which clang may have reached a file too. It lists only one name of each.
func withOtherNames(read, found []File) []File {
	byIdentity, listed := map[Identity]File{}, map[string]bool{}
	for _, f := range read {
		byIdentity[f.Stamp.Identity()], listed[filepath.Clean(f.Path)] = f, true
	}
	for _, f := range found {
		if same, ok := byIdentity[f.Stamp.Identity()]; ok && !listed[filepath.Clean(f.Path)] {
			read = append(read, File{f.Path, same.Stamp, same.Contents})
			listed[filepath.Clean(f.Path)] = true
		}
	}
	return read
}

// changedSince knows that what goffload installs never changes, however new it is.
func (t *Tracker) changedSince(then time.Time, path string, s Stamp) bool {
	return s.Since(then) && !strings.HasPrefix(path, t.Root+"/headers-") && !strings.HasPrefix(path, t.Root+"/omp-")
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

// Change returns why clang would not see the same again, or nil. Unless inodes matter, a copy of a file will do.
func (t *Tracker) Change(manifests []Manifest, inodes bool) error {
	for _, m := range manifests {
		if err := t.change(m, inodes); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tracker) change(m Manifest, inodes bool) error {
	// #pragma once goes by whether two names are of one file.
	then, now := make(map[Identity]Identity, len(m.Files)), make(map[Identity]Identity, len(m.Files))
	for _, f := range m.Files {
		s := t.stamp(f.Path)
		was, is := f.Stamp.Identity(), s.Identity()
		isSame := cmp.Or(then[is], was) == was && cmp.Or(now[was], is) == is
		then[is], now[was] = was, is
		if isSame && s != f.Stamp {
			isSame = s.IsFile() && s.Size == f.Stamp.Size && (!inodes || is == was) && t.hasContents(f, s)
		}
		if !isSame {
			return fmt.Errorf("%s has changed", f.Path)
		}
	}
	for _, f := range m.Probed {
		if t.stamp(f.Path).IsFile() != f.Stamp.IsFile() {
			return fmt.Errorf("%s has come or gone", f.Path)
		}
	}
	return t.checkRoots(m)
}

func (t *Tracker) hasContents(f File, s Stamp) bool {
	contents, err := t.Digest(f.Path, s)
	return err == nil && bytes.Equal(contents, f.Contents)
}

// IsUnchanged goes by the stamps alone.
func (t *Tracker) IsUnchanged(files []File) bool {
	return !slices.ContainsFunc(files, func(f File) bool { return t.stamp(f.Path) != f.Stamp })
}
