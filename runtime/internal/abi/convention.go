package abi

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"goffload/runtime/api"
	"goffload/runtime/internal/cu"
)

// Calls has the Go function for each of some names. It returns an error, or else an integer, and takes C's parameters:
//
//   - A pointer that is nil gives cu.InvalidValue.
//   - An int is any signed integer, whose width the table gives.
//   - A cu.Stream of zero is the thread's own in a twin. If C has no such last parameter, it is one that IsBlocking.
//   - An api.Call is the function's row, and the others are the convention's Objects.
type Calls map[string]any

// A Convention is the objects that a library's functions take in place of handles.
type Convention struct {
	Objects []Object
	// Lock, if there is one, is held while a function that takes any of them runs.
	Lock sync.Locker
}

// An Object is a type of parameter, and how to get its value.
type Object struct {
	of                 reflect.Type
	find               func(handle uintptr) (any, error)
	implicit, isStream bool
	class              string
}

// ByHandle returns the Object for which C passes a handle.
func ByHandle[T any, H ~uintptr | ~int32](find func(H) (T, error)) Object {
	h := reflect.TypeFor[H]()
	return Object{
		of: reflect.TypeFor[T](), isStream: h == streamType, class: classOf(h),
		find: func(handle uintptr) (any, error) { return find(H(handle)) },
	}
}

// Implicit returns the Object for which C passes nothing.
func Implicit[T any](get func() (T, error)) Object {
	return Object{of: reflect.TypeFor[T](), implicit: true, find: func(uintptr) (any, error) { return get() }}
}

var streamType = reflect.TypeFor[cu.Stream]()

func (c *Convention) object(t reflect.Type) *Object {
	for i := range c.Objects {
		if c.Objects[i].of == t {
			return &c.Objects[i]
		}
	}
	return nil
}

// classOf spells a type as the tables do.
func classOf(t reflect.Type) string {
	switch size := t.Size(); {
	case t.Kind() == reflect.Float32:
		return "f"
	case t.Kind() == reflect.Float64:
		return "d"
	case size > 16:
		return "s"
	default:
		return strings.Repeat("l", int(size/8)) + strings.Repeat("i", int(size%8+7)/8)
	}
}

// A reader sets an argument of the Go function.
type reader func(f *Frame, argument reflect.Value) error

// A plan is how to read a call's arguments, as far as it has been made.
type plan struct {
	call    api.Call
	classes string // those that are left
	places
}

func (p *plan) take(class string, size uintptr) (place, error) {
	var ok bool
	if p.classes, ok = strings.CutPrefix(p.classes, class); !ok {
		return place{}, fmt.Errorf("%s takes %q, and its Go function does not", p.call.Name, p.call.Parameters)
	}
	return p.next(size, class == "f" || class == "d"), nil
}

// word returns how to read a handle.
func (p *plan) word(class string, isStream bool) (func(*Frame) uintptr, error) {
	missing, zero := cu.Blocking, cu.DefaultStream
	if p.call.PerThread {
		missing, zero = cu.BlockingPerThread, cu.PerThreadStream
	}
	if isStream && p.classes == "" {
		return func(*Frame) uintptr { return uintptr(missing) }, nil
	}
	at, err := p.take(class, 8)
	return func(f *Frame) uintptr {
		if word := *(*uintptr)(at.in(f)); word != 0 || !isStream {
			return word
		}
		return uintptr(zero)
	}, err
}

func (o *Object) set(argument reflect.Value, handle uintptr) error {
	value, err := o.find(handle)
	if err == nil {
		argument.Set(reflect.ValueOf(value))
	}
	return err
}

func (p *plan) reader(t reflect.Type, o *Object) (reader, error) {
	switch {
	case o != nil && o.implicit:
		return func(_ *Frame, v reflect.Value) error { return o.set(v, 0) }, nil
	case o != nil:
		word, err := p.word(o.class, o.isStream)
		return func(f *Frame, v reflect.Value) error { return o.set(v, word(f)) }, err
	case t == streamType:
		word, err := p.word("l", true)
		return func(f *Frame, v reflect.Value) error { v.SetUint(uint64(word(f))); return nil }, err
	case t == reflect.TypeFor[api.Call]():
		row := reflect.ValueOf(p.call)
		return func(_ *Frame, v reflect.Value) error { v.Set(row); return nil }, nil
	case t.Kind() == reflect.Int && strings.HasPrefix(p.classes, "i"):
		at, err := p.take("i", 4)
		return func(f *Frame, v reflect.Value) error { v.SetInt(int64(*(*int32)(at.in(f)))); return nil }, err
	}
	size, isPointer := t.Size(), t.Kind() == reflect.Pointer
	at, err := p.take(classOf(t), size)
	return func(f *Frame, v reflect.Value) error {
		if isPointer && *(*uintptr)(at.in(f)) == 0 {
			return cu.InvalidValue
		}
		copy(unsafe.Slice((*byte)(v.Addr().UnsafePointer()), size), unsafe.Slice((*byte)(at.in(f)), size))
		return nil
	}, err
}

// Adapt makes one of Calls answer C. The error says that its parameters are not those of the row.
func (c *Convention) Adapt(function any, call api.Call) (Function, error) {
	value, p := reflect.ValueOf(function), plan{call: call, classes: call.Parameters}
	var readers []reader
	var lock sync.Locker
	for t := range value.Type().Ins() {
		o := c.object(t)
		r, err := p.reader(t, o)
		if err != nil {
			return nil, err
		}
		if readers = append(readers, r); o != nil {
			lock = c.Lock
		}
	}
	if p.classes != "" {
		return nil, fmt.Errorf("%s takes %q, and its Go function takes less", call.Name, call.Parameters)
	}
	spare := sync.Pool{New: func() any { return new(arguments(value.Type())) }}
	return func(f *Frame) error {
		in := spare.Get().(*[]reflect.Value)
		defer spare.Put(in)
		if lock != nil {
			lock.Lock()
			defer lock.Unlock()
		}
		for i, read := range readers {
			if err := read(f, (*in)[i]); err != nil {
				return err
			}
		}
		result := value.Call(*in)[0]
		if result.CanUint() {
			f.Result = uintptr(result.Uint())
			return nil
		}
		err, _ := result.Interface().(error)
		return err
	}, nil
}

// Must is Adapt for a function that a test has held against its row.
func (c *Convention) Must(function any, call api.Call) Function {
	adapted, err := c.Adapt(function, call)
	if err != nil {
		return Failing(cu.Unknown.Explain("%v", err))
	}
	return adapted
}

func arguments(function reflect.Type) (all []reflect.Value) {
	for t := range function.Ins() {
		all = append(all, reflect.New(t).Elem())
	}
	return all
}

// ForGo makes one of Calls a function of cu.API, which has handles for its objects. It panics if their parameters differ otherwise.
func (c *Convention) ForGo(function any, wanted reflect.Type) reflect.Value {
	value := reflect.ValueOf(function)
	if value.Type() == wanted {
		return value
	}
	var objects []*Object
	var lock sync.Locker
	given := 0
	for t := range value.Type().Ins() {
		o := c.object(t)
		if objects = append(objects, o); o != nil {
			lock = c.Lock
		} else if t != streamType && wanted.In(given) != t {
			panic(fmt.Sprintf("%v is no %v", value.Type(), wanted))
		}
		if o == nil || !o.implicit {
			given++
		}
	}
	return reflect.MakeFunc(wanted, func(given []reflect.Value) []reflect.Value {
		if lock != nil {
			lock.Lock()
			defer lock.Unlock()
		}
		in := arguments(value.Type())
		for i, o := range objects {
			var err error
			switch {
			case o != nil && o.implicit:
				err = o.set(in[i], 0)
			case o != nil:
				err, given = o.set(in[i], word(given[0])), given[1:]
			case len(given) > 0: // else it is the stream that C does not pass either
				in[i], given = given[0], given[1:]
			}
			if err != nil {
				return errorResult(err)
			}
		}
		return value.Call(in)
	})
}

func errorResult(err error) []reflect.Value { return []reflect.Value{reflect.ValueOf(&err).Elem()} }

// Join returns all of some sets of calls.
func Join(sets ...Calls) Calls {
	all := Calls{}
	for _, set := range sets {
		for names, function := range set {
			for name := range strings.FieldsSeq(names) {
				all[name] = function
			}
		}
	}
	return all
}
