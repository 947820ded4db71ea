package ir

import "goffload/bundler/cpuimage"

// A Site is what the checks need to know about the instruction that a value comes from.
type Site struct {
	Place string // lines of "file:line", the innermost first
	How   cpuimage.How
}

// inlinedAt returns the site with the places of its caller after its own.
func (s *Site) inlinedAt(caller *Site) *Site {
	if s.Place == "" || caller.Place == "" {
		return &Site{s.Place + caller.Place, s.How}
	}
	return &Site{s.Place + "\n" + caller.Place, s.How}
}
