package cpu

import (
	"fmt"
	"os"
	"strings"

	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

var typeNames = strings.Fields("KERNEL MEMCPY MEMSET HOST GRAPH EMPTY EVENT_WAIT EVENT_RECORD - - MEM_ALLOC MEM_FREE BATCH_MEM_OP CONDITIONAL")

// writeDot shows the type of each node, and the name and the shape of a kernel, whatever the flags ask for.
func (g *graph) writeDot(path uintptr, _ uint32) error {
	text := []byte("digraph dot {\n")
	for inner := range g.all {
		text = fmt.Appendf(text, "subgraph cluster_%d {\n", inner.id())
		for _, n := range inner.nodes {
			label := typeNames[n.kind()]
			if l, ok := n.operation.(*launch); ok {
				label += fmt.Sprintf("\n%s\ngrid %v, block %v", l.kernel.name, l.grid, l.block)
			}
			text = fmt.Appendf(text, "node_%d [label=%q];\n", n.id(), label)
			for _, e := range n.after {
				text = fmt.Appendf(text, "node_%d -> node_%d;\n", e.from.id(), n.id())
			}
		}
		text = append(text, "}\n"...)
	}
	if err := os.WriteFile(libc.String(path), append(text, "}\n"...), 0o666); err != nil {
		return cu.OperatingSystem.Explain("cannot write a graph: %v", err)
	}
	return nil
}
