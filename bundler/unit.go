package bundler

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"slices"

	"goffload/bundler/internal/elfedit"
	"goffload/internal/target"
)

// A Unit marks an object that goffload compiled from CUDA or OpenMP. Linkers
// concatenate the marks, so their output shows which archive members they took.
type Unit struct {
	Language target.Language
	Digest   [unitSize - 2]byte // of the relocatable device code
}

// UnitSection holds the marks.
const UnitSection = ".goffload.units"

// A mark is a version byte, a language byte and the digest.
const (
	unitVersion = 1
	unitSize    = 32
)

func newUnit(language target.Language, deviceCode []byte) Unit {
	u := Unit{Language: language}
	sum := sha256.Sum256(deviceCode)
	copy(u.Digest[:], sum[:])
	return u
}

func (u Unit) section() elfedit.Section {
	data := append([]byte{unitVersion, byte(u.Language)}, u.Digest[:]...)
	return elfedit.Section{Name: UnitSection, Type: elf.SHT_PROGBITS, Data: data}
}

func decodeUnits(data []byte) ([]Unit, error) {
	var units []Unit
	for mark := range slices.Chunk(data, unitSize) {
		if mark[0] != unitVersion {
			return nil, fmt.Errorf("object of version %d, where this goffload reads version %d; use a newer goffload, or rebuild it",
				mark[0], unitVersion)
		}
		if len(mark) < unitSize {
			return nil, fmt.Errorf("truncated section %s", UnitSection)
		}
		u := Unit{Language: target.Language(mark[1])}
		copy(u.Digest[:], mark[2:])
		units = append(units, u)
	}
	return units, nil
}
