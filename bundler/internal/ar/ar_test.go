package ar

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"github.com/google/go-cmp/cmp"

	"goffload/internal/damage"
)

func header(name string, size int) string { return fmt.Sprintf("%-48s%-10d`\n", name, size) }

func entry(name, data string) string { return header(name, len(data)) + data + "\n"[:len(data)%2] }

var sample = magic + entry("/", "symbols") + entry("//", "a-name-that-is-too-long.o/\n") +
	entry("a.o/", "odd") + entry("/0", "long") + entry("#1/8", "bsd.o\x00\x00\x00body")

func list(archive []byte) (contents []string, err error) {
	members, err := Members(io.NewSectionReader(bytes.NewReader(archive), 0, int64(len(archive))))
	for _, m := range members {
		data := []byte("elsewhere")
		if m.Data != nil {
			data, _ = io.ReadAll(m.Data)
		}
		contents = append(contents, m.Name+"="+string(data))
	}
	return contents, err
}

func TestMembers(t *testing.T) {
	thin := thinMagic + entry("//", "dir/a.o/\nb.o/\n") + header("/0", 100) + header("/9", 200)
	for archive, want := range map[string][]string{
		sample: {"a.o=odd", "a-name-that-is-too-long.o=long", "bsd.o=body"},
		thin:   {"dir/a.o=elsewhere", "b.o=elsewhere"},
		magic:  nil,
	} {
		if got, err := list([]byte(archive)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if _, err := list([]byte(sample[:len(sample)-1])); err == nil {
		t.Error("a truncated archive was accepted")
	}
}

func FuzzDamageStaysInBounds(f *testing.F) {
	damage.Fuzz(f, []byte(sample), 20000, func(t *testing.T, data []byte) {
		if contents, _ := list(data); len(contents)*headerSize > len(data) {
			t.Fatalf("%q has %d members", data, len(contents))
		}
	})
}
