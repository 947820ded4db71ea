package cudart

import (
	"cmp"
	"errors"
	"maps"
	"sync"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// loaded is a module on one device.
type loaded struct {
	*device.Module
	functions map[*symbol]uintptr
}

// load is called with c.mu held.
func (c *context) load(m *module) (*loaded, error) {
	if l := c.modules[m]; l != nil {
		return l, nil
	}
	image, err := m.image()
	if err != nil {
		return nil, err
	}
	onDevice, err := c.Load(device.Image{Fatbinary: image, Variables: registry.variableNames(m)})
	if err != nil {
		return nil, err
	}
	registry.noteUser(m, c)
	c.modules[m] = &loaded{onDevice, map[*symbol]uintptr{}}
	return c.modules[m], nil
}

func (c *context) unload(m *module) {
	c.mu.Lock()
	l := c.modules[m]
	delete(c.modules, m)
	c.mu.Unlock()
	if l != nil {
		l.unload()
	}
}

// reset keeps managed variables where they are, since the host has their addresses. For that
// a module with any is loaded again before it is unloaded.
func (c *context) reset() error {
	c.mu.Lock()
	before := c.modules
	c.modules = map[*module]*loaded{}
	c.mu.Unlock()
	maps.DeleteFunc(before, func(_ *module, l *loaded) bool {
		if l.HasManaged() {
			return false
		}
		l.unload()
		return true
	})
	err := c.Reset()
	for m, l := range before {
		c.mu.Lock()
		_, errLoad := c.load(m)
		c.mu.Unlock()
		l.unload()
		err = cmp.Or(err, errLoad)
	}
	return err
}

func (c *context) bindManaged(m *module) error {
	for _, pointer := range m.managed {
		address, _, err := c.variable(pointer)
		if err != nil {
			return err
		}
		*libc.At[uintptr](pointer) = address
	}
	return nil
}

// stubs has the host's address for each function that has been looked up.
var stubs sync.Map

// function returns the driver's for a kernel's stub. A program may also pass a handle of the driver's.
func (c *context) function(stub uintptr) (uintptr, *symbol, error) {
	if s := registry.find(stub, true); s != nil {
		function, err := c.loadFunction(s, stub)
		return function, s, s.blame(err, cu.InvalidFunction)
	}
	if known, ok := stubs.Load(stub); ok && registry.find(known.(uintptr), true) != nil {
		return c.function(known.(uintptr))
	}
	if stub == 0 || libc.IsInObject(stub) {
		return 0, nil, cu.InvalidFunction
	}
	if l, err := c.Locate(stub); err != nil || l.Kind != device.Unregistered {
		return 0, nil, cmp.Or[error](err, cu.InvalidFunction)
	}
	var function uintptr
	if cu.API.KernelGetFunction(&function, stub) == nil {
		return function, nil, nil
	}
	if cu.API.FuncGetAttribute(new(int32), cu.KernelMaxThreads, stub) != nil {
		return 0, nil, cu.InvalidFunction
	}
	return stub, nil, nil
}

func (c *context) withFunction(stub uintptr, call func(function uintptr) error) error {
	function, s, err := c.function(stub)
	if err != nil {
		return err
	}
	return s.blame(call(function), cu.InvalidFunction)
}

func (c *context) loadFunction(s *symbol, stub uintptr) (uintptr, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l, err := c.load(s.module)
	if err != nil {
		return 0, err
	}
	if l.functions[s] == 0 {
		k, err := l.Kernel(libc.String(s.name))
		if err != nil {
			return 0, err
		}
		l.functions[s] = k.Handle
		stubs.Store(k.Handle, stub)
	}
	return l.functions[s], nil
}

// unload forgets its functions too, whose handles the driver may use again.
func (l *loaded) unload() {
	for _, function := range l.functions {
		stubs.Delete(function)
	}
	l.Unload()
}

// variable returns the device's copy of a host variable.
func (c *context) variable(shadow uintptr) (address uintptr, size uint64, err error) {
	s := registry.find(shadow, false)
	if s == nil {
		return c.managedVariable(shadow)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	l, err := c.load(s.module)
	if err == nil {
		address, size, err = l.Variable(libc.String(s.name))
	}
	if err == nil {
		variableSizes.Store(address, size)
	}
	return address, size, s.blame(err, cu.InvalidSymbol)
}

// variableSizes has those that have been looked up, by their addresses on a device.
var variableSizes sync.Map

// managedVariable is for the kind that has no shadow in the host's code, where its name stands for its real address.
func (c *context) managedVariable(address uintptr) (uintptr, uint64, error) {
	if size, known := variableSizes.Load(address); known {
		if l, err := c.Locate(address); err == nil && l.Kind == device.Managed {
			return address, size.(uint64), nil
		}
	}
	return 0, 0, cu.InvalidSymbol
}

// blame puts the symbol's name in front of an explanation.
func (s *symbol) blame(err error, missing cu.Code) error {
	if err == nil || s == nil {
		return err
	}
	if errors.Is(err, cu.NotFound) {
		err = missing.Explain("the host declares it, but the device's image does not hold it; is it hidden by __CUDA_ARCH__?")
	}
	explained, ok := errors.AsType[*cu.Explained](err)
	if !ok {
		return err
	}
	kind := "variable"
	if s.kernel {
		kind = "kernel"
	}
	return explained.Code.Explain("%s %s: %s", kind, libc.String(s.name), explained.Cause)
}
