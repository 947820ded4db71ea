package emit

import (
	"bytes"
	"embed"
	"fmt"
	"strings"

	"goffload/bundler/cpuimage"
	"goffload/ptx/ir"
	"goffload/ptx/pass"
)

//go:embed support/*.h
var supportFiles embed.FS

// A member is where the support library keeps a field.
type member struct {
	inBlock bool // else in the group
	name    string
	offset  int64
}

// Members that the emitter uses by itself.
var (
	blockOfGroup = member{false, "block", 32}
	lineOfBlock  = member{true, "line", 144}
)

var members = func() (all [ir.Fields]member) {
	// Each list adjoins in C, and in the IR.
	add := func(first ir.Field, inBlock bool, offset int64, names string) {
		for i, name := range strings.Fields(names) {
			all[first+ir.Field(i)] = member{inBlock, name, offset + int64(i)*ir.FieldType(first).Size()}
		}
	}
	add(ir.FieldThread, false, 56, "thread[0] thread[1] thread[2]")
	add(ir.FieldIndex, false, 68, "index")
	add(ir.FieldLanes, false, 40, "lanes living active wait")
	add(ir.FieldRank, false, 72, "rank number count votes turns")
	add(ir.FieldStackLimit, false, 104, "stack_limit")
	add(ir.FieldNext, false, 24, "next")
	add(ir.FieldExchange, false, 96, "exchange")
	add(ir.FieldBlockSize, true, 0, "size[0] size[1] size[2] at[0] at[1] at[2] grid[0] grid[1] grid[2]")
	add(ir.FieldBlockStart, true, 36, "start worker level workers dynamic_offset dynamic_size shared_size at_block at_yield at_exit at_other")
	add(ir.FieldShared, true, 80, "shared params params_end workspace stacks stacks_end cluster checker")
	return all
}()

// The sizes of the support library's tables, at most.
const groupSize, warpSize, blockSize = 192, 576 + ir.TileSize, 384

// Support returns the C of the library that every image is linked with: the scheduler, and what the code calls.
func Support() []byte {
	var out bytes.Buffer
	out.WriteString(cpuimage.ABI)
	constant := func(name string, value any) { fmt.Fprintf(&out, "enum { %s = %d };\n", strings.ToUpper(name), value) }
	for i, name := range strings.Fields(ir.WaitNames) {
		constant("wait_"+name, i)
	}
	for i, name := range strings.Fields(pass.NeedNames) {
		constant("needs_"+name, 1<<i)
	}
	constant("nearest", ir.Nearest)
	constant("upward", ir.Upward)
	constant("downward", ir.Downward)
	constant("tile_size", ir.TileSize)
	constant("warp_size", ir.WarpSize)
	constant("max_grid_width", ir.MaxGridWidth)
	constant("poll_turns", pass.PollTurns)
	constant("whole_cluster", ir.WholeCluster)
	constant("margin", pass.Margin)
	for _, name := range strings.Fields("group checks split warps barriers block range services children textures numbers") {
		text, _ := supportFiles.ReadFile("support/" + name + ".h") // embedded above
		out.Write(text)
	}
	assert := func(format string, args ...any) { fmt.Fprintf(&out, "_Static_assert("+format+", \"\");\n", args...) }
	for _, m := range append(members[:], blockOfGroup, lineOfBlock) {
		assert("offsetof(struct %s, %s) == %d", map[bool]string{false: "group", true: "block"}[m.inBlock], m.name, m.offset)
	}
	assert("sizeof(struct group) <= %d && sizeof(struct warp) <= %d && sizeof(struct block) <= %d", groupSize, warpSize, blockSize)
	assert("offsetof(struct warp, tile) == %d", ir.TileOffset)
	assert("GOFFLOAD_TRAPPED == %d && GOFFLOAD_ASSERTION_FAILED == %d", ir.Trapped, ir.AssertionFailed)
	assert("GOFFLOAD_BAD_INSTRUCTION == %d && GOFFLOAD_STACK_OVERFLOW == %d", ir.BadInstruction, ir.StackOverflow)
	assert("GOFFLOAD_OFF_SURFACE == %d && GOFFLOAD_CUBE == %d && GOFFLOAD_GATHERED_CHANNEL == %d", ir.OffSurface, cpuimage.Cube, cpuimage.GatheredChannel)
	for i, name := range strings.Fields(cpuimage.EventNames) {
		assert("GOFFLOAD_%s == %d", strings.ToUpper(name), i)
	}
	assert("GOFFLOAD_READS == %d && GOFFLOAD_SCOPE == %d && GOFFLOAD_ORDINAL == %d", cpuimage.Reads, cpuimage.Strength, cpuimage.Ordinal)
	assert("GOFFLOAD_LOCAL_RED_ZONE == %d && GOFFLOAD_VARIABLE_RED_ZONE == %d", cpuimage.LocalRedZone, cpuimage.VariableRedZone)
	assert("offsetof(struct goffload_checker, value) == %d && offsetof(struct goffload_checker, caller) == %d", cpuimage.CheckerValue, cpuimage.CheckerCaller)
	return out.Bytes()
}
