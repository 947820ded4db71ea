// Package emit writes finished kernels as the text of LLVM's IR, which clang compiles to a CPU image.
//
// It is the only part of the compiler that knows that language, the image's ABI, or the processor. The passes
// leave LLVM's optimizer nothing to do, so an image in vectors needs only its code generator.
package emit

import (
	"bytes"
	"fmt"
	"strings"

	"goffload/ptx/pass"
)

// Options are the same for all files of an image.
type Options struct {
	Targets          []*pass.Target
	Files            map[int]string // the sources that lines are in, if there is to be debug information
	AddressSanitizer bool
	Checked          bool
	// Imports, if set, says that symbols are another image's, and where they lie in its table.
	Imports map[string]int
	// FirstABI has kernels also serve a runtime that knows only version 1.
	FirstABI bool
	// Quick has the code of a kernel's first version only, which is not optimized.
	Quick bool
}

// A File is one module of LLVM's. Each has its own copy of the functions that its kernels call.
type File struct {
	*Options
	text     bytes.Buffer
	declared map[string]bool
	used     []string // the symbols whose address is taken
	strings  map[string]string

	nodes    map[string]string
	nextNode int
	unitNode string
}

func NewFile(options *Options) *File {
	file := &File{Options: options, declared: map[string]bool{}, strings: map[string]string{}, nodes: map[string]string{}}
	file.text.WriteString(triple)
	return file
}

// Text ends the file.
func (file *File) Text() []byte {
	for _, name := range file.used {
		file.declare(global(name), "%s = external hidden global i8", global(name))
	}
	return file.text.Bytes()
}

// declare writes a line for a symbol, unless there is one.
func (file *File) declare(symbol, format string, args ...any) {
	if !file.declared[symbol] {
		file.declared[symbol] = true
		fmt.Fprintf(&file.text, format+"\n", args...)
	}
}

// constant defines a private one, given with its type, and returns its symbol.
func (file *File) constant(value string) string {
	if file.strings[value] == "" {
		file.strings[value] = fmt.Sprint("@c", len(file.strings))
		fmt.Fprintf(&file.text, "%s = private unnamed_addr constant %s\n", file.strings[value], value)
	}
	return file.strings[value]
}

func (file *File) string(text string) string { return file.constant(byteArray(text + "\x00")) }

func byteArray(data string) string { return fmt.Sprintf("[%d x i8] c%s", len(data), quote(data)) }

func global(name string) string { return "@" + quote(name) }

func quote(text string) string {
	const digits = "0123456789ABCDEF"
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			b.Write([]byte{'\\', digits[c>>4], digits[c&15]})
		} else {
			b.WriteByte(c)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// record writes a structure as C lays it out. Each field begins with its type.
func record(fields ...string) string {
	types := make([]string, len(fields))
	for i, field := range fields {
		types[i] = field[:typeLength(field)]
	}
	return "{" + strings.Join(types, ", ") + "} {" + strings.Join(fields, ", ") + "}"
}

func typeLength(typed string) int {
	depth := 0
	for i, c := range typed {
		switch {
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case c == ' ' && depth == 0:
			return i
		}
	}
	return len(typed)
}

func word[T int | int64 | uint32 | pass.Needs](n T) string {
	return fmt.Sprint("i32 ", int32(min(int64(n), 1<<32-1)))
}
func long(n int64) string { return fmt.Sprint("i64 ", n) }

func flag(b bool) string {
	if b {
		return word(1)
	}
	return word(0)
}
