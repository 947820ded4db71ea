// Package damage makes broken inputs for the property tests of parsers.
package damage

import (
	"bytes"
	"flag"
	"iter"
	"math/rand/v2"
	"runtime/metrics"
	"slices"
	"testing"
)

// Copies yields damaged copies of data, the same ones on every run: cut short,
// or with a few bytes changed, removed, or brought in from elsewhere in it.
func Copies(data []byte, count int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		random := rand.New(rand.NewPCG(1, uint64(len(data))))
		for range count {
			damaged := slices.Clone(data)
			for n := 1 + random.IntN(3); n > 0 && len(damaged) > 0; n-- {
				damaged = once(random, damaged)
			}
			if !yield(slices.Clip(damaged)) {
				return
			}
		}
	}
}

// Fuzz checks a property of data and of damaged copies, and that it takes no undue memory.
// Under "go test -fuzz", Go makes the copies.
func Fuzz(f *testing.F, data []byte, count int, property func(*testing.T, []byte)) {
	check := func(t *testing.T, input []byte) {
		before := allocated()
		property(t, input)
		if used, limit := allocated()-before, uint64(32<<20+5000*len(input)); used > limit {
			t.Errorf("%d bytes of input took %d of memory", len(input), used)
		}
	}
	f.Add(data)
	f.Fuzz(func(t *testing.T, input []byte) {
		check(t, input)
		if flag.Lookup("test.fuzz").Value.String() != "" || !bytes.Equal(input, data) {
			return
		}
		for damaged := range Copies(data, count) {
			if check(t, damaged); t.Failed() {
				t.Fatalf("the input was %q", damaged)
			}
		}
	})
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func once(random *rand.Rand, data []byte) []byte {
	at := random.IntN(len(data))
	piece := data[at:min(len(data), at+1+random.IntN(8))]
	switch random.IntN(8) {
	case 0:
		return data[:at]
	case 1:
		return slices.Delete(data, at, at+len(piece))
	case 2:
		return slices.Insert(data, random.IntN(len(data)), slices.Clone(piece)...)
	case 3:
		for i := range piece {
			piece[i] = 0xff
		}
	case 4, 5:
		data[at] = data[random.IntN(len(data))]
	default:
		data[at] = byte(random.Uint32())
	}
	return data
}
