// Goffload++ is to goffload as clang++ is to clang. It is the same program,
// which looks at its own name; this package has "go install" provide both.
package main

import "goffload/cmd/internal/command"

func main() { command.Main() }
