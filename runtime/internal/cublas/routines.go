package cublas

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"

	"goffload/runtime/api"
	"goffload/runtime/internal/abi"
	"goffload/runtime/internal/check"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A routine is a function that BLAS has too, with the same parameters after the handle. Each is a letter:
//
//	t u d s  whether to transpose, which triangle, whether its diagonal is ones, and on which side
//	n c      a size, which may not be negative; and one for which a routine does nothing if it is
//	p        an array, which an i or an l may follow
//	i j l    an increment, which may not be zero; one that may; and a leading dimension
//	a r 5    a scalar, one that is real, and five that are
//	o        a scalar that is also a result
//	= #      where to store what the function returns: a number, or an index
type routine struct {
	parameters string
	// least returns that of each leading dimension, from the letters and the sizes.
	least func(v []int) []int
}

// either returns a if a letter has its first value, such as no transposition or the left side.
func either(letter, a, b int) int {
	if letter == 0 {
		return a
	}
	return b
}

func order(at int) func(v []int) []int { return func(v []int) []int { return []int{v[at]} } }

func band(at int) func(v []int) []int { return func(v []int) []int { return []int{v[at] + 1} } }

var routines = func() map[string]routine {
	all := map[string]routine{}
	for names, r := range map[string]routine{
		"axpy": {"capjpj", nil}, "scal": {"capj", nil}, "sscal dscal": {"crpj", nil}, "copy swap": {"cpjpj", nil},
		"dot": {"cpjpj=", nil}, "nrm2 asum": {"cpj=", nil}, "amax amin": {"cpj#", nil},
		"rot": {"cpjpjra", nil}, "srot drot": {"cpjpjrr", nil}, "rotm": {"cpjpj5", nil}, "rotg": {"oooo", nil}, "rotmg": {"oooao", nil},

		"gemv": {"tnnaplpiapi", order(1)}, "gbmv": {"tnnnnaplpiapi", func(v []int) []int { return []int{v[3] + v[4] + 1} }},
		"symv hemv": {"unaplpiapi", order(1)}, "sbmv hbmv": {"unnaplpiapi", band(2)}, "spmv hpmv": {"unappiapi", nil},
		"trmv trsv": {"utdnplpi", order(3)}, "tbmv tbsv": {"utdnnplpi", band(4)}, "tpmv tpsv": {"utdnppi", nil},
		"ger geru gerc": {"nnapipipl", order(0)},
		"syr":           {"unapipl", order(1)}, "her": {"unrpipl", order(1)}, "spr": {"unapip", nil}, "hpr": {"unrpip", nil},
		"syr2 her2": {"unapipipl", order(1)}, "spr2 hpr2": {"unapipip", nil},

		"gemm":      {"ttnnnaplplapl", func(v []int) []int { return []int{either(v[0], v[2], v[4]), either(v[1], v[4], v[3]), v[2]} }},
		"symm hemm": {"sunnaplplapl", func(v []int) []int { return []int{either(v[0], v[2], v[3]), v[2], v[2]} }},
		"syrk":      {"utnnaplapl", func(v []int) []int { return []int{either(v[1], v[2], v[3]), v[2]} }},
		"herk":      {"utnnrplrpl", func(v []int) []int { return []int{either(v[1], v[2], v[3]), v[2]} }},
		"syr2k":     {"utnnaplplapl", func(v []int) []int { return []int{either(v[1], v[2], v[3]), either(v[1], v[2], v[3]), v[2]} }},
		"her2k":     {"utnnaplplrpl", func(v []int) []int { return []int{either(v[1], v[2], v[3]), either(v[1], v[2], v[3]), v[2]} }},
		"trsm":      {"sutdnnaplpl", func(v []int) []int { return []int{either(v[0], v[4], v[5]), v[4]} }},
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = r
		}
	}
	return all
}()

// letters has Fortran's for each of cuBLAS's values.
var letters = map[byte]string{'t': "NTC", 'u': "LU", 'd': "NU", 's': "LR"}

// routineName has the marks of cublasXt and of an index, the type, a second for a complex argument, the routine, and its form.
var routineName = regexp.MustCompile(`^cublas(Xt)?(?:(I)([sdcz])|([SDCZ])([cz](?:nrm2|asum))?)([a-z\d]*)(_v2|Batched|StridedBatched)?$`)

// findRoutine returns nil for a name that is none.
func findRoutine(name string, call api.Call) (abi.Function, error) {
	m := routineName.FindStringSubmatch(name)
	if m == nil || m[1]+m[7] == "" { // the names of the first API have no suffix
		return nil, nil
	}
	t, stem := byLetter[strings.ToUpper(m[3] + m[4])[0]], m[6]
	if m[5] != "" {
		stem = m[5][1:]
	}
	r, ok := routines[stem]
	if !ok || !t.isReal() && (strings.HasPrefix(stem, "rot") || stem == "symv" || stem == "syr" || stem == "syr2") {
		return nil, nil
	}
	b := binding{routine: r, t: t, name: strings.ToLower(m[2] + m[3] + m[4] + m[5] + m[6]), call: call, strided: m[7] == "StridedBatched"}
	b.batched = strings.HasSuffix(m[7], "Batched")
	if count := 1 + len(r.parameters) + int(cu.Flag(b.batched)+cu.Flag(b.strided)*int32(strings.Count(r.parameters, "p"))); count != len(call.Parameters) {
		return nil, fmt.Errorf("%s takes %q, and its routine takes %d arguments", call.Name, call.Parameters, count)
	}
	return b.run, nil
}

// A binding is a routine for one type, in one form.
type binding struct {
	routine
	t                dataType
	name             string
	call             api.Call
	batched, strided bool
}

// An invocation is one call of that.
type invocation struct {
	*binding
	arguments []any
	strides   map[int]int // of each array, by its place among the arguments
	result    uintptr
	count     int
}

func (b *binding) run(f *abi.Frame) error {
	words := f.Words(b.call)
	h, err := findHandle(uintptr(words[0]))
	if err != nil {
		return err
	}
	function, err := find(b.name)
	in := &invocation{binding: b, strides: map[int]int{}, count: 1}
	if err = cmp.Or(err, in.read(h, words[1:])); err != nil {
		return err
	}
	return h.submit(strings.ContainsAny(b.parameters, "o=#"), func() { in.run(function) })
}

func (in *invocation) read(h *handle, words []int) (err error) {
	next := func() (word int) {
		word, words = words[0], words[1:]
		return word
	}
	var values, leading []int
	for i, letter := range []byte(in.parameters) {
		word := next()
		var argument any = word
		switch letter {
		case 't', 'u', 'd', 's':
			if word < 0 || word >= len(letters[letter]) {
				return invalidValue
			}
			argument = letters[letter][word]
		case 'p', 'o':
			argument = uintptr(word)
			in.strides[i] = 0
		case 'a', 'r', '5':
			t := map[bool]dataType{true: in.t, false: in.t & 1}[letter == 'a'] // a complex type's real one is in its last bit
			argument, err = newScalar(uintptr(word), t, 1+4*int(cu.Flag(letter == '5')), h.scalarsOnDevice != 0).pointer, cmp.Or(err, require(word != 0))
		case '=', '#':
			in.result, err = uintptr(word), cmp.Or(err, require(word != 0))
			continue
		default:
			err = cmp.Or(err, require((letter != 'n' || word >= 0) && (letter != 'i' || word != 0)), fitsInt32(word))
		}
		if values, in.arguments = append(values, word), append(in.arguments, argument); letter == 'l' {
			leading = append(leading, word)
		}
		if in.strided && (letter == 'l' || letter == 'i') {
			in.strides[i-1] = next()
		}
	}
	if in.batched {
		in.count = next()
	}
	if in.least != nil {
		for i, least := range in.least(values) {
			err = cmp.Or(err, require(leading[i] >= max(least, 1)))
		}
	}
	return cmp.Or(err, require(in.count >= 0))
}

func fitsInt32(sizes ...int) error {
	for _, size := range sizes {
		if size > math.MaxInt32 || size < math.MinInt32 {
			return cu.Missing("cuBLAS with a size of 2^31 or more")
		}
	}
	return nil
}

func (in *invocation) run(function fortran) {
	switch in.parameters[len(in.parameters)-1] {
	case '=':
		in.t.store(in.result, function.callReal(in.t, in.arguments...))
		return
	case '#':
		if index := function.call(in.arguments...); strings.HasSuffix(in.call.Name, "_64") {
			*libc.At[int](in.result) = index
		} else {
			*libc.At[int32](in.result) = int32(index)
		}
		return
	}
	arguments := append([]any(nil), in.arguments...)
	for i := range in.count {
		for at, stride := range in.strides {
			arguments[at] = batch{in.arguments[at].(uintptr), stride * in.t.size(), in.batched && !in.strided}.at(i)
		}
		function.call(arguments...)
	}
}

// A batch is arrays that are a stride of bytes apart, or that a table has the addresses of.
type batch struct {
	address  uintptr
	stride   int
	indirect bool
}

func (b batch) at(i int) uintptr {
	address := b.address + uintptr(i*b.stride)
	if b.indirect {
		address = *libc.At[uintptr](b.address + uintptr(8*i))
	}
	check.Trust(address)
	return address
}
