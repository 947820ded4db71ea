package fatbin

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"goffload/internal/damage"
)

var sample = []Entry{
	{Kind: PTX, SM: 90, Suffix: "a", Major: 8, Minor: 5, Data: []byte(".version 8.5\n")},
	{Kind: Goffload, SM: 90, Data: []byte("12345678")},
	{Kind: Cubin, SM: 100, Suffix: "f", Major: 1, Minor: 8, Compat: []byte{1, 2, 3, 4}, Data: []byte("\x7fELF....")},
}

func TestHeadersAreNVIDIAs(t *testing.T) {
	// As fatbinary 12.9 writes them for this entry.
	want := strings.Join(strings.Fields(`50ed55ba 0100 1000 6000000000000000
		0100 0101 50000000 1000000000000000 00000000 40000000 0500 0800 5a000000 0000000000000000
		1100100000000000 0000000000000000 0000000000000000 48000000 00000000 0000000000000000`), "")
	if got := hex.EncodeToString(Encode(sample[:1])); !strings.HasPrefix(got, want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRoundTrip(t *testing.T) {
	entries, rest, err := Decode(append(Encode(sample), "next"...))
	if err != nil || string(rest) != "next" {
		t.Fatalf("rest %q, error %v", rest, err)
	}
	entries[0].Data = bytes.TrimRight(entries[0].Data, "\x00")
	if diff := cmp.Diff(sample, entries); diff != "" {
		t.Error(diff)
	}
}

func TestWithout(t *testing.T) {
	got, err := Without(Encode(sample), Goffload)
	if want := Encode([]Entry{sample[0], sample[2]}); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %x, %v; want %x", got, err, want)
	}
}

func FuzzDamageIsAnErrorOrStaysInBounds(f *testing.F) {
	damage.Fuzz(f, Encode(sample), 20000, func(t *testing.T, data []byte) {
		entries, rest, err := Decode(data)
		total := len(rest)
		for _, e := range entries {
			total += entryHeaderSize + len(e.Data)
		}
		if _, errWithout := Without(data, Goffload); total > len(data) || (err == nil) != (errWithout == nil) {
			t.Fatalf("%x: %d bytes accounted for, errors %v and %v", data, total, err, errWithout)
		}
	})
}
