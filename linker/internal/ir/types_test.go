package ir

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// randomType returns a type in IR, and the Go type that has the same layout.
func randomType(r *rand.Rand, named Types, depth int) (string, reflect.Type) {
	switch kind := r.IntN(4); {
	case depth > 0 && kind == 0:
		name, element := randomType(r, named, depth-1)
		n := 1 + r.IntN(5)
		return fmt.Sprintf("[%d x %s]", n, name), reflect.ArrayOf(n, element)
	case depth > 0 && kind < 3:
		var names []string
		var fields []reflect.StructField
		for i := range 1 + r.IntN(4) {
			name, field := randomType(r, named, depth-1)
			names, fields = append(names, name), append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: field})
		}
		name := "{ " + strings.Join(names, ", ") + " }"
		if kind == 2 {
			alias := fmt.Sprintf(`%%"struct.a {b, %d"`, len(named))
			named[alias], name = name, alias
		}
		return name, reflect.StructOf(fields)
	}
	i := r.IntN(5)
	return []string{"i8", "half", "float", "i64", "ptr addrspace(1)"}[i], reflect.TypeOf([]any{int8(0), int16(0), float32(0), 0, &i}[i])
}

func TestLayoutAgreesWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		named := Types{}
		name, want := randomType(r, named, 4)
		if size, align := named.Layout(name + " zeroinitializer, align 4"); size != int(want.Size()) || align != want.Align() {
			t.Fatalf("%s in %v: %d bytes aligned to %d, want %d and %d", name, named, size, align, want.Size(), want.Align())
		}
	}
}

func TestLayoutOfVectorsAndPackedStructures(t *testing.T) {
	for name, want := range map[string][2]int{"<3 x float>": {16, 16}, "<2 x i8>": {2, 2}, "<{ i8, i32, [3 x i16] }>": {11, 1}, "{}": {0, 1}} {
		if size, align := (Types{}).Layout(name); [2]int{size, align} != want {
			t.Errorf("%s: %d bytes aligned to %d, want %v", name, size, align, want)
		}
	}
}
