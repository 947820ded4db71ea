// Package cstring quotes text for generated C and assembly.
package cstring

import "strings"

// Quote returns a string literal for any bytes. Its escapes mean the same to a
// C compiler and to an assembler, and it has no trigraphs.
func Quote(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?' {
			b.Write([]byte{'\\', '0' + c>>6, '0' + c>>3&7, '0' + c&7})
		} else {
			b.WriteByte(c)
		}
	}
	b.WriteByte('"')
	return b.String()
}
