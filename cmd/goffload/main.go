// Goffload is a compiler command that takes clang's arguments and offloads
// CUDA, OpenMP and OpenCL. Run "goffload help".
package main

import "goffload/cmd/internal/command"

func main() { command.Main() }
