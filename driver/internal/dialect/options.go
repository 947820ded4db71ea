package dialect

import "strings"

// lenient are the warnings that clang makes errors of, and nvcc does not.
var lenient = strings.Fields(`c++11-narrowing register reserved-user-defined-literal return-mismatch non-pod-varargs
	missing-template-arg-list-after-template-kw invalid-constexpr`)

// unknownToNVCC are warnings about what is usual in code for nvcc.
var unknownToNVCC = strings.Fields(`pass-failed unknown-pragmas cuda-compat vla-cxx-extension c99-designator c++20-designator
	reorder-init-list c++17-extensions c++20-extensions ignored-attributes implicit-const-int-float-conversion
	parentheses`)

// Options returns the user's options for a CUDA pass, with those that the dialect needs around them.
func Options(users []string, clang int, asNVCC bool) (options []string) {
	for _, warning := range lenient {
		options = append(options, "-Wno-error="+warning)
	}
	if clang == 19 { // later the first is no warning, and the second has become one
		options = append(options, "-Wno-enum-constexpr-conversion", "-fheinous-gnu-extensions")
	} else {
		options = append(options, "-Wno-error=invalid-gnu-asm-cast")
	}
	if asNVCC {
		for _, warning := range unknownToNVCC {
			options = append(options, "-Wno-"+warning)
		}
	}
	quiet := false
	for _, word := range users {
		if word == "-w" {
			quiet = true
		} else {
			options = append(options, word)
		}
	}
	if quiet {
		options = append(options, "-Wno-everything")
	}
	// Only this warning shows that clang has made two functions of what is one to nvcc. It is never printed.
	return append(options, "-Wnvcc-compat", "-Wno-error=nvcc-compat", "-Wno-embedded-directive")
}
