package bundler

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"goffload/bundler/fatbin"
)

func TestExpand(t *testing.T) {
	text := bytes.Repeat([]byte("add.s32 %r1, %r2, %r3;\n"), 500)
	block := make([]byte, len(text))
	n, errBlock := lz4.CompressBlock(text, block, nil)
	encoder, err := zstd.NewWriter(nil)
	if err != nil || errBlock != nil {
		t.Fatal(err, errBlock)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for kind, data := range map[fatbin.Compression][]byte{fatbin.LZ4: block[:n], fatbin.Zstd: encoder.EncodeAll(text, nil)} {
		e := fatbin.Entry{Compression: kind, Data: data, ExpandedSize: uint64(len(text))}
		if got, err := Expand(e); err != nil || !bytes.Equal(got, text) {
			t.Errorf("%#x: %d bytes, %v", kind, len(got), err)
		}
		for _, size := range []uint64{0, e.ExpandedSize - 1, e.ExpandedSize + 1, MaxExpanded, MaxExpanded + 1} {
			if _, err := Expand(fatbin.Entry{Compression: kind, Data: data, ExpandedSize: size}); err == nil {
				t.Errorf("%#x: a size of %d is accepted", kind, size)
			}
		}
		for range 500 {
			e.Data = bytes.Clone(data)
			e.Data[random.IntN(len(data))] = byte(random.Uint32())
			if got, err := Expand(e); err == nil && len(got) != len(text) {
				t.Fatalf("%#x: %x gives %d bytes", kind, e.Data, len(got))
			}
		}
	}
}
