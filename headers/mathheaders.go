package headers

import (
	"bytes"
	"fmt"
)

const generated = "/* Generated from goffload's table of math functions. */\n#pragma once\n"

// cudaMathHeader gives each function a __device__ overload. A standard function
// goes through clang's builtin, so that the optimizer knows what it computes.
func cudaMathHeader() []byte {
	out := bytes.NewBufferString(generated)
	for _, f := range mathFunctions().all {
		callee := "__builtin_" + f.Name
		switch f.row.class {
		case support:
			continue
		case posix, extra:
			callee = wrapperName(f)
			fmt.Fprintf(out, "extern \"C\" __device__ %s;\n", f.prototype(callee, "__"))
		}
		fmt.Fprintf(out, "__GOFFLOAD_DEVICE %s { %s }\n", f.prototype(f.Name, "__"), f.forward(callee, "__"))
	}
	return out.Bytes()
}
