// Package tls reads the thread's own storage without a call into C, which would take as long as many a call of CUDA.
package tls

// Load returns the word at an offset from the thread pointer.
func Load(offset uintptr) uintptr
