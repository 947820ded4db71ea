package cpu

import "goffload/runtime/internal/cu"

// objects has all that programs know by a handle. No handle is used twice, and none is an address, but a texture's.
var (
	objects            = map[uintptr]any{}
	lastHandle uintptr = firstHandle
)

const firstHandle = 1 << 62

// A named object has a handle, once it is registered.
type named struct{ handle uintptr }

func (n *named) register(object any) uintptr {
	lastHandle += 16 // programs may keep flags in the low bits of a pointer
	n.handle, objects[lastHandle] = lastHandle, object
	return n.handle
}

func (n *named) unregister() error {
	delete(objects, n.handle)
	return nil
}

// id is a small number that no other object has.
func (n *named) id() uint64 { return uint64(n.handle-firstHandle) / 16 }

func lookUp[T any](handle uintptr, missing cu.Code) (T, error) {
	object, ok := objects[handle].(T)
	if !ok {
		return object, missing
	}
	return object, nil
}

// Which of the two errors a bad handle gives depends on its type.
func find[T any](handle uintptr) (T, error)      { return lookUp[T](handle, cu.InvalidHandle) }
func findValue[T any](handle uintptr) (T, error) { return lookUp[T](handle, cu.InvalidValue) }

// An owned object ends with its context.
type owned interface {
	owner() *context
	destroy() error
}

// inContext is part of every owned object.
type inContext struct {
	named
	context *context
}

func (o *inContext) owner() *context { return o.context }

// give stores a call's result, and returns no error.
func give[T any](out *T, value T) error {
	*out = value
	return nil
}

// require returns the error of a bad argument, unless a condition holds.
func require(holds bool) error {
	if holds {
		return nil
	}
	return cu.InvalidValue
}

// set changes a setting, if the value is valid.
func set[T any](setting *T, value T, valid bool) error {
	if valid {
		*setting = value
	}
	return require(valid)
}
