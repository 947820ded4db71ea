package plan

import (
	"errors"
	"slices"

	"goffload/bundler"
	"goffload/bundler/offload"
	"goffload/internal/target"
)

// Contents is what the objects and archives of a link hold.
type Contents struct {
	CUDA, OpenMP bool // as compiled by goffload

	OpenMPFiles     []string
	OpenMPArchs     []target.Arch
	OpenMPInArchive bool
}

// Inspect reads the files' section tables. What is not an object, or is damaged,
// is left for the linker to judge.
func Inspect(files []string) (Contents, error) {
	var c Contents
	seen := map[string]bool{}
	for _, path := range files {
		if seen[path] {
			continue
		}
		seen[path] = true
		var ours error
		err := bundler.Walk(path, func(o bundler.Object) error {
			if !o.Linked() { // a shared library has its own runtime
				ours = c.add(path, o)
			}
			return ours
		})
		if ours != nil && errors.Is(err, ours) {
			return c, err
		}
	}
	return c, nil
}

func (c *Contents) add(path string, o bundler.Object) error {
	units, err := o.Units()
	if err != nil {
		return err
	}
	for _, u := range units {
		c.CUDA = c.CUDA || u.Language == target.CUDA
		c.OpenMP = c.OpenMP || u.Language == target.OpenMP
	}
	containers, err := o.Containers(bundler.OffloadSection)
	if len(units) == 0 {
		err = nil // it is another compiler's, and the link may not need it
	}
	for _, container := range containers {
		arch, err := target.ParseArch(bundler.ContainerArch(container))
		if container.Producer != offload.OpenMP || err != nil {
			continue
		}
		if !slices.Contains(c.OpenMPArchs, arch) {
			c.OpenMPArchs = append(c.OpenMPArchs, arch)
		}
		if n := len(c.OpenMPFiles); n == 0 || c.OpenMPFiles[n-1] != path {
			c.OpenMPFiles = append(c.OpenMPFiles, path)
		}
		c.OpenMPInArchive = c.OpenMPInArchive || o.Member != ""
	}
	return err
}
