package abi

import (
	"iter"
	"reflect"
	"runtime"
	"strings"

	"goffload/runtime/internal/cu"
)

// Entries yields each function of cu.API, to be set, with the symbols of its tag.
func Entries() iter.Seq2[reflect.Value, []string] {
	return func(yield func(reflect.Value, []string) bool) {
		for field, entry := range reflect.ValueOf(&cu.API).Elem().Fields() {
			if !yield(entry, strings.Fields(field.Tag.Get("cu"))) {
				return
			}
		}
	}
}

// word returns an argument of cu.API as C takes it.
func word(v reflect.Value) uintptr {
	switch {
	case v.CanUint():
		return uintptr(v.Uint())
	case v.CanInt():
		return uintptr(v.Int())
	case v.Kind() == reflect.Pointer:
		return v.Pointer()
	}
	return v.Field(0).Pointer() // it is Optional
}

// Foreign returns a function for cu.API that hands its arguments over as words.
func Foreign(t reflect.Type, call func(words []uintptr) error) reflect.Value {
	return reflect.MakeFunc(t, func(in []reflect.Value) []reflect.Value {
		words := make([]uintptr, len(in))
		for i, argument := range in {
			words[i] = word(argument)
		}
		defer runtime.KeepAlive(in)
		return errorResult(call(words))
	})
}
