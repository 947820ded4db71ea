package linker

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"goffload/internal/lazy"
	"goffload/linker/internal/ir"
)

// functions returns the names of those in textual IR that keep accepts.
func functions(module []byte, keep func(ir.Function) bool) (names []string) {
	for line := range strings.Lines(string(module)) {
		if f, ok := ir.ParseFunction(line); ok && keep(f) {
			names = append(names, f.Name)
		}
	}
	return names
}

// Definitions returns the functions that a module, in textual IR, defines.
func Definitions(module []byte) []string {
	return functions(module, func(f ir.Function) bool { return f.Defined })
}

// Declarations returns the functions that it only declares, less LLVM's own.
func Declarations(module []byte) []string {
	return functions(module, func(f ir.Function) bool { return !f.Defined && !strings.HasPrefix(f.Name, "llvm.") })
}

var (
	functionLinkage = lazy.Regexp(`^define ((weak|weak_odr|linkonce|linkonce_odr|internal|private|dso_local|hidden|protected) )*`)
	hiddenVariable  = lazy.Regexp(`^(@\S+ = )((weak|weak_odr|linkonce|linkonce_odr|dso_local) )*hidden `)
)

// Internalize makes local all of a linked module but its kernels, its exported variables and the names
// that a library has in common with it, so that the optimizer can fold and drop the rest.
func Internalize(module []byte, names []string) []byte {
	spared := map[string]bool{}
	for _, name := range append(Kernels(module), names...) {
		spared[name] = true
	}
	var out []byte
	for line := range strings.Lines(string(module)) {
		f, ok := ir.ParseFunction(line)
		if ok && f.Defined && !spared[f.Name] && !strings.Contains(f.Prefix, "available_externally") {
			line = functionLinkage().ReplaceAllLiteralString(line, "define internal ")
		} else if name, _, _ := strings.Cut(line, " "); strings.HasPrefix(name, "@") && !spared[name[1:]] {
			line = hiddenVariable().ReplaceAllString(line, "${1}internal ")
		}
		out = append(out, line...)
	}
	return out
}

// CleanSourcePaths drops the "./" before the names of files in debug information, which a precompiled header does not keep.
func CleanSourcePaths(module []byte) []byte {
	const start = `!DIFile(filename: "`
	return bytes.ReplaceAll(module, []byte(start+"./"), []byte(start))
}

// DropSourceOffsets clears the places that inline assembly had in the front end's buffers. They mean
// nothing to a later run of clang, and would change with each edit and with a precompiled header.
func DropSourceOffsets(module []byte) []byte {
	const attachment = ", !srcloc !"
	if !bytes.Contains(module, []byte(attachment)) {
		return module
	}
	out, places := make([]byte, 0, len(module)), map[string]bool{}
	for line := range bytes.Lines(module) {
		if at := bytes.LastIndex(line, []byte(attachment)); at >= 0 && line[0] == ' ' {
			node, rest := cutNumber(line[at+len(attachment):])
			out, line, places[string(node)] = append(out, line[:at]...), rest, true
		}
		out = append(out, line...)
	}
	return dropUnusedNodes(out, places)
}

// DropAssemblyOrders removes the directives for the order of inline assembly's uses, which LLVM writes and cannot read.
func DropAssemblyOrders(module []byte) []byte {
	out := make([]byte, 0, len(module))
	for line := range bytes.Lines(module) {
		if !bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("uselistorder ptr asm ")) {
			out = append(out, line...)
		}
	}
	return out
}

// dropUnusedNodes removes those of some metadata nodes that nothing refers to. One node stands for
// all with its contents, so a place in the source may be an alignment too.
func dropUnusedNodes(module []byte, nodes map[string]bool) []byte {
	for after := range bytes.SplitSeq(module, []byte("!")) {
		if node, rest := cutNumber(after); !bytes.HasPrefix(rest, []byte(" = ")) {
			delete(nodes, string(node))
		}
	}
	out := make([]byte, 0, len(module))
	for line := range bytes.Lines(module) {
		if node, _ := cutNumber(line[1:]); line[0] != '!' || !nodes[string(node)] {
			out = append(out, line...)
		}
	}
	return out
}

func cutNumber(text []byte) (number, rest []byte) {
	rest = bytes.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}

func isForNVIDIA(module []byte) bool { return bytes.Contains(module, []byte(`target triple = "nvptx`)) }

var sourceName = lazy.Regexp(`\A(?:; ModuleID = .*\n)?source_filename = "(.+)"\n`)

// DropSourceFolder leaves a module only the last part of its source's path, which bitcode would keep whatever -ffile-prefix-map says.
func DropSourceFolder(module []byte) []byte {
	m := sourceName().FindSubmatchIndex(module)
	if m == nil {
		return module
	}
	return slices.Concat([]byte(`source_filename = "`+filepath.Base(string(module[m[2]:m[3]]))), module[m[3]:])
}

// RenameSource makes textual IR what it would be had its source been at that path.
func RenameSource(module []byte, path string) []byte {
	m := sourceName().FindSubmatch(module)
	if m == nil {
		return module
	}
	old := string(m[1])
	_, module, _ = bytes.Cut(module, []byte("\n"))
	return []byte(strings.NewReplacer(old, escapeIR([]byte(path)), initializer(old), initializer(path)).Replace(string(module)))
}

// initializer is the symbol that clang names after a source, byte by byte.
func initializer(path string) string {
	name := []byte(filepath.Base(path))
	for i, c := range name {
		if c != '.' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			name[i] = '_'
		}
	}
	return "_GLOBAL__sub_I_" + string(name)
}
