package toolchain

import (
	"goffload/headers"
	"goffload/internal/target"
)

// A Math is the device math library for an architecture.
type Math struct {
	Provider  headers.Provider
	Libraries []string // bitcode, each file after those that need it
	Remedy    string   // how to get a function that it lacks
}

// Math returns the best library that is installed for a GPU.
func (s *Set) Math(target.Arch) (Math, error) {
	toolkit, err := s.CUDA()
	if toolkit != nil {
		return Math{Provider: headers.Libdevice, Libraries: []string{toolkit.Libdevice}}, nil
	}
	return Math{Remedy: "install a CUDA toolkit and rebuild"}, err
}
