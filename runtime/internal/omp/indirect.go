package omp

import (
	"maps"
	"slices"
)

// Device code looks up the target of each call through a pointer, in a table of the indirect functions.

// indirectVariable is where a native image keeps the address of its table. See linker/csrc/cpu/support.c.
const indirectVariable = "goffload_indirect_functions"

// indirectPairs returns each function's address on the host and on the device, sorted by the first.
func (t *target) indirectPairs() (pairs []uintptr) {
	for _, host := range slices.Sorted(maps.Keys(t.data.indirect)) {
		pairs = append(pairs, host, t.data.indirect[host])
	}
	return pairs
}

// publishIndirect gives each native image the functions of all. A region may still be reading an older table,
// so that stays until its image is unloaded.
func (t *target) publishIndirect() error {
	for _, m := range t.loaded {
		variable, _, err := m.Variable(indirectVariable)
		if err != nil || m.forGPU || len(t.data.indirect) == 0 && len(m.allocations) == 0 {
			continue
		}
		table, err := upload(t.Device, &m.allocations, append(t.indirectPairs(), 0)...)
		if err == nil {
			err = store(t.Device, variable, table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
