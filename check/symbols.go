package check

import (
	"debug/dwarf"
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"

	"goffload/runtime/finding"
)

// A symbolizer finds the host's lines. It keeps what it has read of each file.
type symbolizer map[string]*object

type object struct {
	symbols []elf.Symbol
	debug   *dwarf.Data
}

// open returns an empty object for a file that is gone, or stripped.
func (s symbolizer) open(path string) *object {
	if s[path] != nil {
		return s[path]
	}
	s[path] = new(object)
	if file, err := elf.Open(path); err == nil {
		defer file.Close() //nolint:errcheck // it is only read
		if s[path].symbols, err = file.Symbols(); err != nil {
			s[path].symbols, _ = file.DynamicSymbols()
		}
		s[path].debug, _ = file.DWARF()
	}
	return s[path]
}

// locate stops at main, or where the C library starts a thread.
func (s symbolizer) locate(frames []finding.Frame) (all []Location) {
	const most = 8
	for _, f := range frames {
		isLibc := strings.Contains(f.File, "/libc.so")
		if isLibc && all != nil || len(all) >= most {
			break
		}
		if !isLibc {
			all = append(all, s.open(f.File).locate(f)...)
		}
	}
	// These stand between the program's line and the runtime.
	for len(all) > 1 && (filepath.Base(all[0].File) == "cuda_runtime.h" || strings.Contains(all[0].Function, "__device_stub__")) {
		all = all[1:]
	}
	return all
}

func (o *object) locate(f finding.Frame) []Location {
	outermost := Location{File: f.File}
	if i := slices.IndexFunc(o.symbols, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) == elf.STT_FUNC && f.Address-s.Value < s.Size }); i >= 0 {
		outermost.Function = readable(o.symbols[i].Name)
	}
	lines := o.lines(f.Address)
	if lines == nil {
		return []Location{outermost}
	}
	lines[len(lines)-1].Function = outermost.Function
	return lines
}

// lines returns that of an address, and those of the calls that it was inlined at.
func (o *object) lines(address uint64) (all []Location) {
	if o.debug == nil {
		return nil
	}
	entries := o.debug.Reader()
	unit, err := entries.SeekPC(address)
	if err != nil {
		return nil
	}
	table, err := o.debug.LineReader(unit)
	var row dwarf.LineEntry
	if err != nil || table == nil || !seek(table, address, &row) {
		return nil
	}
	for e, _ := entries.Next(); e != nil && e.Tag != dwarf.TagCompileUnit; e, _ = entries.Next() {
		if e.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		spans, _ := o.debug.Ranges(e)
		file, _ := e.Val(dwarf.AttrCallFile).(int64)
		line, _ := e.Val(dwarf.AttrCallLine).(int64)
		if slices.ContainsFunc(spans, func(r [2]uint64) bool { return r[0] <= address && address < r[1] }) && int(file) < len(table.Files()) && table.Files()[file] != nil {
			all = slices.Insert(all, 0, Location{File: table.Files()[file].Name, Line: int(line)})
		}
	}
	return slices.Insert(all, 0, Location{File: row.File.Name, Line: row.Line})
}

// seek is SeekPC for a table whose sequences are in any order, as with several sections.
func seek(table *dwarf.LineReader, address uint64, found *dwarf.LineEntry) bool {
	found.EndSequence = true
	for next := (dwarf.LineEntry{}); table.Next(&next) == nil; *found = next {
		if !found.EndSequence && found.File != nil && found.Address <= address && address < next.Address {
			return true
		}
	}
	return false
}
