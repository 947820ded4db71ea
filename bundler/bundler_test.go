package bundler

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"goffload/bundler/fatbin"
	"goffload/bundler/offload"
	"goffload/internal/damage"
	"goffload/internal/target"
)

const hostAssembly = `
.text
other: ret
__cuda_module_ctor: ret
.section .init_array, "aw", @init_array
.quad other, __cuda_module_ctor
.section .nv_fatbin, "a"
.ascii "placeholder"
`

func assemble(t testing.TB, source string) []byte {
	t.Helper()
	cmd := exec.Command("clang-19", "-c", "-x", "assembler", "-", "-o", "-")
	cmd.Stdin, cmd.Stderr = strings.NewReader(source), os.Stderr
	object, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func read(t *testing.T, object []byte) (images []Image, units []Unit, err error) {
	t.Helper()
	err = visitObject(io.NewSectionReader(bytes.NewReader(object), 0, int64(len(object))), "", func(o Object) (err error) {
		if images, err = o.Images(); err == nil {
			units, err = o.Units()
		}
		return err
	})
	return images, units, err
}

func cudaObject(t testing.TB, assembly string) []byte {
	t.Helper()
	entry, err := PTXEntry(target.PortablePTX, []byte(".version 8.0\n.visible .entry b()\n// .entry no\n.entry a(\n"))
	if err != nil {
		t.Fatal(err)
	}
	object, err := EmbedFatbinary(assemble(t, assembly), fatbin.Encode([]fatbin.Entry{entry}))
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func TestEmbedFatbinary(t *testing.T) {
	// With more sections than ELF's header can count, as C++ can have.
	const many = ".macro s\n.section .s\\@, \"a\"\n.endm\n.rept 66000\ns\n.endr\n"
	for _, assembly := range []string{hostAssembly, hostAssembly + many} {
		images, units, err := read(t, cudaObject(t, assembly))
		want := []Image{{Language: target.CUDA, Arch: "sm_75", Format: "ptx", Size: 64, Kernels: []string{"a", "b"}}}
		if diff := cmp.Diff(want, images); err != nil || diff != "" || len(units) != 1 || units[0].Language != target.CUDA {
			t.Errorf("units %v, error %v\n%s", units, err, diff)
		}
	}
}

func TestUnitsDifferWithTheirDeviceCode(t *testing.T) {
	var marks []Unit
	for _, code := range []string{"one", "two"} {
		object, err := EmbedContainers(assemble(t, ""), []offload.Container{{Kind: offload.Bitcode, Image: []byte(code)}}, false)
		if err != nil {
			t.Fatal(err)
		}
		_, units, _ := read(t, object)
		marks = append(marks, units...)
	}
	if len(marks) != 2 || marks[0] == marks[1] {
		t.Errorf("got %v", marks)
	}
}

func TestANewerObjectIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new.o")
	if err := os.WriteFile(path, assemble(t, ".section .goffload.units\n.byte 2\n.zero 31\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	err := Walk(path, func(o Object) error {
		_, err := o.Units()
		return err
	})
	if err == nil || !strings.Contains(err.Error(), "new.o: object of version 2") {
		t.Errorf("got %v", err)
	}
}

func FuzzObjects(f *testing.F) {
	damage.Fuzz(f, cudaObject(f, hostAssembly), 5000, func(t *testing.T, data []byte) {
		images, units, _ := read(t, data)
		_, _, _ = RegisteredNames(data)
		_, _ = SectionReferences(data)
		_, _ = Redirect(data, "", map[int]string{1: "a", 2: "b", 3: "a"})
		contained, _ := EmbedContainers(data, nil, true)
		if edited, _ := EmbedFatbinary(data, nil); len(images)+len(units) > len(data) || max(len(edited), len(contained)) > 4*len(data)+4096 {
			t.Fatalf("%d images, %d units, and objects of %d and %d bytes from %d", len(images), len(units), len(edited), len(contained), len(data))
		}
	})
}

func TestDamagedObjectsGiveErrorsNotPanics(t *testing.T) {
	rejected := 0
	for data := range damage.Copies(cudaObject(t, hostAssembly), 5000) {
		_, _, errRead := read(t, data)
		if _, err := EmbedFatbinary(data, nil); err != nil && errRead != nil {
			rejected++
		}
	}
	if rejected < 1000 {
		t.Errorf("only %d were rejected", rejected)
	}
}
