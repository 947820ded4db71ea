package linker

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"goffload/internal/lazy"
	"goffload/linker/internal/ir"
)

var (
	fileInName   = lazy.Regexp(`__omp_offloading_[0-9a-f]+_[0-9a-f]+_`)
	fileInLink   = lazy.Regexp(`([\w.$]+)_[0-9a-f]+_decl_tgt_ref_ptr`) // of a static variable that is declared target link
	offloadInfo  = lazy.Regexp(`(?m)^!omp_offload\.info = .*\n`)
	metadataName = lazy.Regexp(`!\d+`)
	weakLinkage  = lazy.Regexp(`\b(internal|private|linkonce|linkonce_odr|weak|weak_odr|available_externally)\b`)
)

// OffloadInfo returns, as a module of its own, all that a device pass reads of the host's: its regions and variables.
func OffloadInfo(host []byte) []byte {
	list := offloadInfo().Find(host)
	out := slices.Clone(list)
	renumbered := map[string]string{}
	for i, name := range metadataName().FindAll(list, -1) {
		renumbered[string(name)] = fmt.Sprint("!", i)
	}
	out = metadataName().ReplaceAllFunc(out, func(name []byte) []byte { return []byte(renumbered[string(name)]) })
	for line := range bytes.Lines(host) {
		if name, rest, _ := bytes.Cut(line, []byte(" ")); renumbered[string(name)] != "" {
			out = fmt.Appendf(out, "%s %s", renumbered[string(name)], rest)
		}
	}
	return append([]byte("source_filename = \"regions\"\n"), out...)
}

// NameRegions rewrites a module of an OpenMP source, given the host's, both in textual IR. Clang names regions after their
// file's inode. They get names that are the same in any checkout, and that no other object of a link has.
func NameRegions(module, host []byte) []byte {
	module, host = dropLocationFolders(module), dropLocationFolders(host)
	files := map[string]string{}
	unit := unitOf(host)
	for _, text := range [][]byte{host, module} {
		for _, old := range fileInName().FindAll(text, -1) {
			if files[string(old)] == "" {
				files[string(old)] = fmt.Sprintf("__omp_offloading_%s_%x_", unit, len(files))
			}
		}
	}
	rename := func(line string) string {
		if strings.Contains(line, "__omp_offloading_") {
			line = fileInName().ReplaceAllStringFunc(line, func(old string) string { return files[old] })
		}
		if !strings.Contains(line, "_decl_tgt_ref_ptr") {
			return line
		}
		return fileInLink().ReplaceAllStringFunc(line, func(old string) string {
			variable := fileInLink().FindStringSubmatch(old)[1]
			if !bytes.Contains(host, []byte("\n@"+variable[strings.LastIndexByte(variable, '.')+1:]+" = internal ")) {
				return old
			}
			return variable + "_" + unit + "_decl_tgt_ref_ptr"
		})
	}

	return editLines(DropSourceFolder(DropSourceOffsets(dropOffloadInfo(module))), func(line string) string {
		if line[0] == '@' { // another library may have a source that looks the same
			line = strings.Replace(line, ".region_id = weak constant", ".region_id = weak hidden constant", 1)
		}
		return rename(line)
	})
}

func dropOffloadInfo(module []byte) []byte {
	list, nodes := offloadInfo().Find(module), map[string]bool{}
	for _, name := range metadataName().FindAll(list, -1) {
		nodes[string(name[1:])] = true
	}
	return dropUnusedNodes(bytes.Replace(module, list, nil, 1), nodes)
}

// unitOf tells a module from the others of a link. Its external functions do that, and change with few edits. Without any, all its code does.
func unitOf(module []byte) string {
	module = fileInName().ReplaceAll(module, nil)
	identity := []byte(strings.Join(functions(module, func(f ir.Function) bool { return f.Defined && !weakLinkage().MatchString(f.Prefix) }), " "))
	if len(identity) == 0 {
		identity = fileInLink().ReplaceAll(DropSourceFolder(DropSourceOffsets(dropOffloadInfo(module))), nil)
	}
	return fmt.Sprintf("%.6x", sha256.Sum256(identity))
}
