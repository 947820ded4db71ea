package api

// redefinedIn13 has the functions to which CUDA 13 gave another meaning. For each it names the function
// of CUDA 12 that has that meaning, or else one of our own. Released loaders call these, so the names stay.
var redefinedIn13 = map[string]string{
	"cudaGraphAddDependencies":            "cudaGraphAddDependencies_v2",
	"cudaGraphAddNode":                    "cudaGraphAddNode_v2",
	"cudaGraphGetEdges":                   "cudaGraphGetEdges_v2",
	"cudaGraphNodeGetDependencies":        "cudaGraphNodeGetDependencies_v2",
	"cudaGraphNodeGetDependentNodes":      "cudaGraphNodeGetDependentNodes_v2",
	"cudaGraphRemoveDependencies":         "cudaGraphRemoveDependencies_v2",
	"cudaMemAdvise":                       "cudaMemAdvise_v2",
	"cudaMemPrefetchAsync":                "cudaMemPrefetchAsync_v2",
	"cudaMemcpy3DBatchAsync":              "goffload_copy_boxes_13",
	"cudaMemcpyBatchAsync":                "goffload_copy_batch_13",
	"cudaRuntimeGetVersion":               "goffload_runtime_version_13",
	"cudaStreamUpdateCaptureDependencies": "cudaStreamUpdateCaptureDependencies_v2",
}

// Own has the runtime's functions that only the loader for CUDA 13 calls.
var Own = Library{"cudart", `
goffload_copy_batch_13 llllllll ptsz
goffload_copy_boxes_13 llll ptsz
goffload_runtime_version_13 l
`}

// In13 returns the function of the core that does what CUDA 13 means by a name.
func In13(name string) (other string, redefined bool) {
	other, redefined = redefinedIn13[name]
	return other, redefined
}
