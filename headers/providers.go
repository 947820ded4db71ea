package headers

import (
	"bytes"
	"cmp"
	"fmt"
)

// A Provider is a library of device math.
type Provider uint8

// The providers.
const (
	NoProvider Provider = iota
	Libdevice           // of a CUDA toolkit
	OCML                // of ROCm's device libraries
	Libclc
)

func (p Provider) String() string { return [...]string{"none", "libdevice", "ocml", "libclc"}[p] }

// symbol returns the provider's name for a function, if it has it.
func (p Provider) symbol(f Function) (string, bool) {
	given := [...]string{lacks, f.row.libdevice, f.row.ocml, f.row.libclc}[p]
	name := cmp.Or(given, f.base)
	switch {
	case given == lacks:
		return "", false
	case p == Libdevice:
		return "__nv_" + cmp.Or(given, f.Name), true
	case p == OCML && f.single:
		return "__ocml_" + name + "_f32", true
	case p == OCML:
		return "__ocml_" + name + "_f64", true
	}
	mangled := fmt.Sprintf("_Z%d%s", len(name), name)
	for _, t := range f.Params {
		mangled += t[:1] // double, float and int go by their initials
	}
	return mangled, true
}

// Covers reports whether the wrappers for this provider define the function
// without calling any that is left to a libm.
func (p Provider) Covers(f Function) bool {
	if _, ok := p.symbol(f); ok || f.Native {
		return true
	}
	covered := f.body() != ""
	renameCalls(f.body(), func(callee Function) string {
		covered = covered && p.Covers(callee)
		return callee.Name
	})
	return covered
}

// Wrappers returns C, to be compiled for a device with -fno-builtin, that defines
// every function of the table behind WrapperPrefix. One that neither the provider
// nor the table can supply calls its own C name, and so stays undefined.
func (p Provider) Wrappers() []byte {
	var out bytes.Buffer
	out.WriteString(complexMacros)
	for _, f := range mathFunctions().all {
		fmt.Fprintf(&out, "%s;\n", f.prototype(wrapperName(f), ""))
	}
	for _, f := range mathFunctions().all {
		symbol, provided := p.symbol(f)
		body := renameCalls(f.body(), wrapperName)
		switch {
		case f.Native:
			body = f.forward("__builtin_"+f.Name, "")
		case provided || body == "":
			local := "provided_" + f.Name
			fmt.Fprintf(&out, "%s __asm__(%q);\n", f.prototype(local, ""), cmp.Or(symbol, f.Name))
			if body = f.forward(local, ""); provided && p == Libclc {
				body = renameCalls(f.row.beforeLibclc, wrapperName) + body
			}
		}
		fmt.Fprintf(&out, "%s {\n  %s\n}\n", f.prototype(wrapperName(f), ""), body)
	}
	return out.Bytes()
}
