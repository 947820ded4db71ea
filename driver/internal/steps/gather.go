package steps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goffload/bundler"
	"goffload/bundler/offload"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/internal/target"
	"goffload/linker"
)

// Gather takes the objects and archives of a link, and chooses their device code for
// one architecture. It writes a response file that lists that code, and a manifest.
type Gather struct {
	Language target.Language
	Arch     target.Arch
	// Sources names the inputs that this command compiles.
	Sources map[string]string
	// Bare are those inputs that are the device code itself, and no object.
	Bare map[string]bool
	// Trial says that the last input is the result of linking the others. Of the archive
	// members that the host's linker left out, only those that device code needs are gathered.
	Trial bool
	// Covered are the units that an earlier device link registers. They too are gathered by need.
	Covered map[string]bool
}

func (s Gather) String() string { return fmt.Sprintf("{%s %s}", s.Language, s.Arch) }

// A manifest is what later jobs need to know of a Gather.
type manifest struct {
	Units     []string            // the CUDA objects to register
	Undefined map[string][]string // the objects that need each symbol which none defines
}

func readManifest(path string) (m manifest, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	return m, err
}

// A piece is the device code of one source.
type piece struct {
	linker.Input
	code []byte
	unit string
}

func (s Gather) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	pieces, err := s.read(inputs)
	if err != nil {
		return err
	}
	candidates := make([]linker.Input, len(pieces))
	for i, p := range pieces {
		candidates[i] = p.Input
	}
	taken, undefined, err := linker.Resolve(candidates)
	if err != nil {
		return err
	}
	var linked []piece
	var code [][]byte
	for i, p := range pieces {
		if taken[i] {
			linked, code = append(linked, p), append(code, p.code)
		}
	}
	if !s.Arch.IsGPU() {
		if code, err = linker.ChooseForks(code); err != nil {
			return err
		}
	}
	m, words, seen := manifest{Undefined: undefined}, []string{}, map[string]string{}
	for i, p := range linked {
		if p.unit != "" && !p.Lazy {
			if first, twice := seen[p.unit]; twice {
				return fmt.Errorf("%s and %s are the same object; link it once", first, p.Name)
			}
			m.Units, seen[p.unit] = append(m.Units, p.unit), p.Name
		}
		// The messages of the CPU device's linker show this name.
		path := filepath.Join(fmt.Sprintf("%s.%d", outputs[0], i), filepath.Base(p.Name)+" for "+s.Arch.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), write(path, code[i])); err != nil {
			return err
		}
		if s.Arch.IsGPU() { // bitcode, for clang to link into an empty module
			words = append(words, "-Xclang", "-mlink-bitcode-file", "-Xclang")
		}
		words = append(words, path)
	}
	text, err := json.Marshal(m)
	return errors.Join(err, write(outputs[0], cmdline.Join(words)), write(outputs[1], text))
}

func (s Gather) read(inputs []string) (pieces []piece, err error) {
	inProgram := map[bundler.Unit]bool{}
	if s.Trial {
		err := bundler.Walk(inputs[len(inputs)-1], func(o bundler.Object) error {
			units, err := o.Units()
			for _, u := range units {
				inProgram[u] = true
			}
			return err
		})
		if inputs = inputs[:len(inputs)-1]; err != nil {
			return nil, err
		}
	}
	for _, input := range inputs {
		if s.Bare[input] {
			p, err := readPiece(input, s.Sources[input])
			if pieces = append(pieces, p); err != nil {
				return nil, err
			}
			continue
		}
		err := bundler.Walk(input, func(o bundler.Object) error {
			units, err := o.Units()
			// A member without a mark is stock clang's, and is taken in case it is needed.
			lazy := s.Trial && o.Member != "" && len(units) > 0
			if i := slices.IndexFunc(units, func(u bundler.Unit) bool { return u.Language == s.Language && inProgram[u] }); lazy && i >= 0 {
				lazy = false
				delete(inProgram, units[i]) // another archive may hold a copy
			}
			found, errPieces := s.pieces(o, linker.Input{Name: o.Name(cmp.Or(s.Sources[input], input)), Lazy: lazy})
			pieces = append(pieces, found...)
			return cmp.Or(err, errPieces)
		})
		if err != nil {
			return nil, err
		}
	}
	return pieces, nil
}

func readPiece(path, name string) (p piece, err error) {
	if p.code, err = os.ReadFile(path); err == nil {
		p.Symbols, err = bundler.CodeSymbols(p.code)
	}
	p.Name = name
	return p, err
}

// pieces returns one for each source in the object, of which "ld -r" may have put several there.
func (s Gather) pieces(o bundler.Object, object linker.Input) (pieces []piece, err error) {
	containers, err := o.Containers(bundler.OffloadSection)
	if err != nil {
		return nil, err
	}
	var others []string
	byUnit := map[string]int{}
	for _, c := range containers {
		m, isCUDA, err := bundler.ModuleIn(c)
		arch, errArch := target.ParseArch(bundler.ContainerArch(c))
		switch {
		case err != nil:
			return nil, err
		case errArch != nil || isCUDA != (s.Language == target.CUDA) || !isCUDA && c.Producer != offload.OpenMP:
			continue
		case arch != s.Arch && (!isCUDA || !arch.Serves(s.Arch)):
			others = append(others, arch.Name)
			continue
		}
		p := piece{object, c.Image, m.Unit}
		p.Lazy = p.Lazy || s.Covered[m.Unit]
		if i, older := byUnit[m.Unit]; older && isCUDA { // an object has its oldest architecture first
			pieces[i] = p
		} else {
			byUnit[m.Unit], pieces = len(pieces), append(pieces, p)
		}
	}
	if len(pieces) == 0 && len(others) > 0 && !object.Lazy {
		return nil, fmt.Errorf("it has %s device code for %s but not for %s; compile every file with the same --offload-arch",
			s.Language, strings.Join(others, ", "), s.Arch)
	}
	for i := range pieces {
		if pieces[i].Symbols, err = bundler.CodeSymbols(pieces[i].code); err != nil {
			return nil, err
		}
	}
	return pieces, nil
}
