package cublas

import (
	"math"
	"testing"
)

func TestNarrowFloatsRoundToTheNearestAndTiesToEven(t *testing.T) {
	for kind, largest := range map[dataType]float32{half: 65504, bfloat: 0x1.fep127, e4m3: 448, e5m2: 57344} {
		f := narrowFloats[kind]
		values := f.values()
		if values[f.largest] != largest || !math.IsNaN(float64(values[f.encode(math.NaN())])) {
			t.Errorf("type %d: the largest is %v, or it has no NaN", kind, values[f.largest])
		}
		for bits := range f.largest {
			low, high := float64(values[bits]), float64(values[bits+1])
			for x, want := range map[float64]uint16{low: bits, (low + high) / 2: bits + bits%2, math.Nextafter((low+high)/2, high): bits + 1} {
				if f.encode(x) != want || values[f.encode(math.Copysign(x, -1))] != -values[want] {
					t.Fatalf("type %d: %v gives %#x, not %#x", kind, x, f.encode(x), want)
				}
			}
		}
		if beyond := float64(values[f.encode(math.Inf(1))]); math.IsInf(beyond, 1) == f.saturates {
			t.Errorf("type %d: infinity gives %v", kind, beyond)
		}
	}
}
