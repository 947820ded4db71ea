package cache

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"goffload/driver/internal/cache/inputs"
	"goffload/driver/internal/job"
	"goffload/driver/internal/steps"
)

// places are the folders that lie elsewhere for another checkout or on another machine, the longest first. Each has a mark to stand for it.
type places []place

type place struct {
	path, mark string
	isProjects bool
}

// placesOf takes the build's folder and the source's checkout for the project's.
func (c *Cache) placesOf(g job.Graph, source string) (all places) {
	all = places{{path: c.Scratch, mark: "scratch"}, {path: c.Root, mark: "store"}}
	for _, j := range g {
		if install, ok := j.Step.(steps.Install); ok { // its name ends with a digest of stamps
			name := filepath.Base(install.Dir)
			all = append(all, place{path: install.Dir, mark: name[:strings.LastIndexByte(name, '-')]})
		}
	}
	if !filepath.IsAbs(source) {
		source = filepath.Join(c.Dir, source)
	}
	checkout := c.narrow(cmp.Or(mappedFolder(g, source), c.checkoutOf(source)), source, g)
	for mark, dir := range map[string]string{"checkout": checkout, "build": c.Dir} {
		if dir != "/" && (mark == "checkout" || dir != checkout) {
			all = append(all, place{dir, mark, true})
		}
	}
	for i := range all {
		all[i].mark = "\x00" + all[i].mark + "\x00"
	}
	slices.SortFunc(all, func(a, b place) int { return cmp.Or(len(b.path)-len(a.path), cmp.Compare(a.mark, b.mark)) })
	return all
}

// mappedFolder returns the outermost one with the source in it that the user maps to another name. The source may be in a submodule of that.
func mappedFolder(g job.Graph, source string) (dir string) {
	for _, j := range g {
		if j.Parse == nil {
			continue
		}
		for _, m := range j.Parse.Paths.Maps {
			old := strings.TrimSuffix(m.Old, "/")
			if old != "" && isWithin(filepath.Dir(source), old) && (dir == "" || len(old) < len(dir)) {
				dir = old
			}
		}
	}
	return dir
}

// checkoutOf guesses, and a wrong guess only costs a miss.
func (c *Cache) checkoutOf(source string) string {
	has := func(dir string, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return inputs.StampOf(dir + "/" + name).Exists() })
	}
	found := ""
	for dir := filepath.Dir(source); dir != "/"; dir = filepath.Dir(dir) {
		switch {
		case has(dir, ".git", ".hg", ".svn"):
			return dir
		case has(dir, "CMakeLists.txt", "Makefile", "meson.build"), found == "" && (dir == c.Dir || dir == filepath.Dir(c.Dir) || has(dir, "include", "src")):
			found = dir
		}
	}
	return cmp.Or(found, filepath.Dir(source))
}

// narrow returns the deepest folder that has all that the passes name of a checkout, which may lie within another repository.
func (c *Cache) narrow(checkout, source string, g job.Graph) string {
	dir := filepath.Dir(source)
	for _, j := range g {
		if j.Parse == nil {
			continue
		}
		for _, word := range j.Command() {
			_, rest, isNamed := strings.Cut(word, checkout)
			rest, _, _ = strings.Cut(rest, "=")
			path := checkout + rest
			if !isNamed || isWithin(path, c.Root) || isWithin(path, c.Scratch) || isWithin(path, c.Dir) && !isWithin(source, c.Dir) {
				continue
			}
			for dir != checkout && dir != "/" && !isWithin(path, dir) {
				dir = filepath.Dir(dir)
			}
		}
	}
	return dir
}

// around says where a place lies within another of the project's, if it does.
func (all places) around(inner place) string {
	for _, p := range all {
		if p.isProjects && p != inner && isWithin(inner.path, p.path) {
			return p.mark + inner.path[len(p.path):]
		}
	}
	return ""
}

func isWithin(path, dir string) bool { return strings.HasPrefix(path+"/", dir+"/") }

// Hide puts the marks for the paths, where those are whole.
func (all places) Hide(text string) string {
	for _, p := range all {
		if !strings.Contains(text, p.path) {
			continue
		}
		parts := strings.Split(text, p.path)
		var out strings.Builder
		for i, part := range parts {
			switch {
			case i == 0:
			case part == "" || strings.ContainsRune("/=\" :\n\\", rune(part[0])):
				out.WriteString(p.mark)
			default:
				out.WriteString(p.path)
			}
			out.WriteString(part)
		}
		text = out.String()
	}
	return text
}

// Show puts the paths back.
func (all places) Show(text string) string {
	for i := 0; i < len(all) && strings.Contains(text, "\x00"); i++ {
		text = strings.ReplaceAll(text, all[i].mark, all[i].path)
	}
	return text
}

// spelled returns them as another format writes paths.
func (all places) spelled(spell func(string) string) places {
	all = slices.Clone(all)
	for i := range all {
		all[i].path = spell(all[i].path)
	}
	return all
}
