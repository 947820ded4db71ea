package cudart

import (
	"maps"
	"slices"
	"sync"

	"goffload/bundler/fatbin"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// A module is the device code of one object. Nothing is read through its
// addresses until it is used, since its library may be unloaded before that.
type module struct {
	wrapper uintptr
	order   int
	hosts   []uintptr
	managed []uintptr  // the host's pointers to such variables
	users   []*context // those that have loaded it
}

// A symbol is a kernel or a variable, known to the program by a host address.
type symbol struct {
	module *module
	name   uintptr
	kernel bool
}

type symbolTable struct {
	mu      sync.RWMutex
	modules map[uintptr]*module
	// Every object that instantiates a template registers the same address.
	symbols map[uintptr][]*symbol
	added   int
}

var registry = symbolTable{modules: map[uintptr]*module{}, symbols: map[uintptr][]*symbol{}}

// AddModule registers a fatbinary by the address of its wrapper.
func AddModule(wrapper uintptr) {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	registry.added++
	registry.modules[wrapper] = &module{wrapper: wrapper, order: registry.added}
}

// AddSymbol registers a kernel or a variable of a module.
func AddSymbol(wrapper, host, name uintptr, kernel bool) {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	if m := registry.modules[wrapper]; m != nil {
		m.hosts = append(m.hosts, host)
		registry.symbols[host] = append(registry.symbols[host], &symbol{m, name, kernel})
	}
}

// AddManaged registers a __managed__ variable of nvcc's, which the host reaches through a pointer.
func AddManaged(wrapper, pointer, name uintptr) {
	AddSymbol(wrapper, pointer, name, false)
	registry.mu.Lock()
	defer registry.mu.Unlock()
	if m := registry.modules[wrapper]; m != nil {
		m.managed = append(m.managed, pointer)
	}
}

// RemoveModule forgets a module and unloads it.
func RemoveModule(wrapper uintptr) {
	registry.mu.Lock()
	m := registry.modules[wrapper]
	if m == nil {
		registry.mu.Unlock()
		return
	}
	delete(registry.modules, wrapper)
	for _, host := range m.hosts {
		registry.symbols[host] = slices.DeleteFunc(registry.symbols[host], func(s *symbol) bool { return s.module == m })
		if len(registry.symbols[host]) == 0 {
			delete(registry.symbols, host)
		}
	}
	users := m.users
	registry.mu.Unlock()
	for _, c := range users {
		c.unload(m)
	}
}

func (t *symbolTable) list() []*module {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.SortedFunc(maps.Values(t.modules), func(a, b *module) int { return a.order - b.order })
}

func (t *symbolTable) module(wrapper uintptr) *module {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.modules[wrapper]
}

func (t *symbolTable) find(host uintptr, kernel bool) *symbol {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if all := t.symbols[host]; len(all) > 0 && all[0].kernel == kernel {
		return all[0]
	}
	return nil
}

func (t *symbolTable) variableNames(m *module) (names []string) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, host := range m.hosts {
		for _, s := range t.symbols[host] {
			if s.module == m && !s.kernel {
				names = append(names, libc.String(s.name))
			}
		}
	}
	return names
}

func (t *symbolTable) noteUser(m *module, c *context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(m.users, c) {
		m.users = append(m.users, c)
	}
}

func (m *module) image() ([]byte, error) {
	wrapper := libc.At[struct {
		magic, version [4]byte
		fatbinary      uintptr
	}](m.wrapper)
	if string(wrapper.magic[:]) != fatbin.WrapperMagic {
		return nil, cu.InvalidImage.Explain("its object has no fatbinary; rebuild it")
	}
	size, err := fatbin.Size(libc.Slice[byte](wrapper.fatbinary, fatbin.HeaderSize))
	if err != nil {
		return nil, cu.InvalidImage.Explain("its object is damaged (%v); rebuild it", err)
	}
	return libc.Slice[byte](wrapper.fatbinary, size), nil
}
