// Package early hands a plain compile to clang while Go is still initializing packages. See package plain.
package early

import "goffload/driver/plain"

func init() { plain.BecomeClang() }
