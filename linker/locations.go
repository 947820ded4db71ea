package linker

import (
	"bytes"
	"path"
	"strconv"
	"strings"

	"goffload/internal/lazy"
)

// TrackLocations has clang give OpenMP's runtime the names and lines of what is mapped, with no debug information.
// It tracks them for remarks, of which this asks for none.
const TrackLocations = "-Rpass=^$"

var (
	textConstant = lazy.Regexp(`^(@\S+) = .*\[(\d+) x i8\] c"`)
	identValue   = lazy.Regexp(`%struct\.ident_t \{ .* i32 (\d+), ptr (?:addrspacecast \(ptr addrspace\(\d\) )?(@\d+)`)
	// An ident_t has ";FILE;FUNCTION;LINE;COLUMN;;", and what is mapped has ";NAME;FILE;LINE;COLUMN;;".
	identText  = lazy.Regexp(`c";(.*);[^;]*(;\d+;\d+;;\\00")`)
	mappedText = lazy.Regexp(`(c";[^;]*;).*/([^/]*;\d+;\d+;;\\00")`)
	debugName  = lazy.Regexp(`\b(name|filename|directory): "[^"]*"`)
)

// dropLocationFolders leaves only the files' names in a module that tracks locations and has no debug information.
// So its object is the same in any checkout.
func dropLocationFolders(module []byte) []byte {
	if !bytes.Contains(module, []byte(", emissionKind: NoDebug")) {
		return module
	}
	isIdent := map[string]bool{}
	for line := range bytes.Lines(module) {
		if !bytes.HasPrefix(line, []byte("@")) {
			continue
		}
		if m := identValue().FindSubmatch(line); m != nil {
			isIdent[string(m[2])] = true
		}
	}
	return editLines(module, func(line string) string {
		name, _, _ := strings.Cut(line, " ")
		switch {
		case line[0] == '!' && strings.Contains(line, "!DI"):
			return debugName().ReplaceAllString(line, `$1: "_"`)
		case isIdent[name]:
			return dropIdentFolder(line)
		case line[0] == '@' && strings.Trim(name, "@0123456789") == "": // the program's own strings have names
			return mappedText().ReplaceAllString(line, "$1$2")
		}
		return line
	})
}

// dropIdentFolder drops the function too, whose name may have the path of a lambda's file.
func dropIdentFolder(line string) string {
	m := identText().FindStringSubmatchIndex(line)
	if m == nil {
		return line
	}
	return line[:m[0]] + `c";` + path.Base(line[m[2]:m[3]]) + ";unknown" + line[m[4]:]
}

// editLines keeps right the length of each string that an edit changes, in its type and in any ident_t.
func editLines(module []byte, edit func(line string) string) (out []byte) {
	growth := map[string]int{}
	for old := range strings.Lines(string(module)) {
		line := edit(old)
		if line[0] == '@' {
			if at := textConstant().FindStringSubmatchIndex(line); at != nil && line != old {
				name := line[at[2]:at[3]]
				growth[name] = decodedLength(line[at[1]:]) - decodedLength(old[len(textConstant().FindString(old)):])
				line = addTo(line, at[4], at[5], growth[name])
			} else if at := identValue().FindStringSubmatchIndex(line); at != nil {
				line = addTo(line, at[2], at[3], growth[line[at[4]:at[5]]])
			}
		}
		out = append(out, line...)
	}
	return out
}

// decodedLength counts each escape as the byte that it stands for.
func decodedLength(text string) int {
	text = strings.ReplaceAll(text, `\\`, "b")
	return len(text) - 2*strings.Count(text, `\`)
}

func addTo(line string, start, end, change int) string {
	number, _ := strconv.Atoi(line[start:end]) // a pattern has matched it
	return line[:start] + strconv.Itoa(number+change) + line[end:]
}
