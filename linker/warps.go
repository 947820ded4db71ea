package linker

import (
	"bytes"

	"goffload/internal/lazy"
)

var (
	targetWithMasks = lazy.Regexp(`(?m)^\.target sm_([7-9]\d|\d\d\d)`)
	masklessWarp    = lazy.Regexp(`(?m)((?:^|[;{}:])\s*)(@!?%?\w+\s+)?(shfl|vote)(\.(?:up|down|bfly|idx|all|any|uni|ballot)\.(?:b32|pred)\s[^;]*);`)
)

// MaskWarpInstructions gives the lanes that are active as a mask to each shuffle and vote that has none. Only inline
// assembly has those. GPUs lack them from sm_70 on, and nvcc 12 builds for an older one unless it is told otherwise.
func MaskWarpInstructions(ptx []byte) []byte {
	if !hasMaskless(ptx) || !targetWithMasks().Match(ptx) {
		return ptx
	}
	const masked = `$1{ .reg .b32 %goffload_lanes; ${2}activemask.b32 %goffload_lanes; $2$3.sync$4, %goffload_lanes; }`
	for masklessWarp().Match(ptx) { // of two on one line, a round finds only the first
		ptx = masklessWarp().ReplaceAll(ptx, []byte(masked))
	}
	return ptx
}

// hasMaskless spares most PTX the regular expression, which is slow.
func hasMaskless(ptx []byte) bool {
	count := func(text string) int { return bytes.Count(ptx, []byte(text)) }
	return count("shfl.") > count("shfl.sync") || count("vote.") > count("vote.sync")
}
