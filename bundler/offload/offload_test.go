package offload

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"

	"goffload/internal/damage"
)

var sample = Container{Object, OpenMP, map[string]string{KeyTriple: "x86_64-pc-linux-gnu", KeyArch: ""}, []byte("an image")}

func TestRoundTrip(t *testing.T) {
	data, at := sample.Encode()
	if len(data)%Alignment != 0 || at%Alignment != 0 || !bytes.HasPrefix(data[at:], sample.Image) {
		t.Errorf("%d bytes with the image at %d", len(data), at)
	}
	got, rest, err := Decode(append(data, "next"...))
	if diff := cmp.Diff(sample, got); err != nil || diff != "" || string(rest) != "next" {
		t.Errorf("rest %q, error %v\n%s", rest, err, diff)
	}
}

func FuzzWhatDecodesEncodesToTheSame(f *testing.F) {
	whole, _ := sample.Encode()
	damage.Fuzz(f, whole, 20000, func(t *testing.T, data []byte) {
		c, rest, err := Decode(data)
		if err != nil {
			return
		}
		again, _ := c.Encode()
		if same, _, err := Decode(again); err != nil || !cmp.Equal(c, same) || len(rest) >= len(data) {
			t.Fatalf("%x: %v", data, err)
		}
	})
}
