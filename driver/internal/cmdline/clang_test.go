package cmdline

import (
	"debug/elf"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// spellings returns what may be an option of a clang. --autocomplete leaves out the
// hidden ones, so this adds every string like one in the library that has its table.
func spellings(t *testing.T, major int) []string {
	t.Helper()
	libraries, _ := filepath.Glob(fmt.Sprintf("/usr/lib/llvm-%d/lib/libclang-cpp.so*", major))
	if len(libraries) == 0 {
		t.Fatalf("clang %d is not installed; run .ci/install test", major)
	}
	f, err := elf.Open(libraries[0])
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close() //nolint:errcheck // it is only read
	data, err := f.Section(".rodata").Data()
	if err != nil {
		t.Fatal(err)
	}
	// Each of these ends the reading of the command, is a warning, or changes how it is read.
	apart := regexp.MustCompile(`^--?(config|driver-mode|cc1|no-default-config|autocomplete|working-directory|rsp-quoting|_|print-|dump(version|machine|specs)|version$|help|ccc-print|ccc-install|fmessage-length|w$|W[a-z#-]{3})`)
	option, found := regexp.MustCompile(`^--?[A-Za-z][\w+=,-]*$`), map[string]bool{}
	for text := range strings.SplitSeq(string(data), "\x00") {
		if option.MatchString(text) {
			found[text], found[strings.TrimPrefix(text, "-")] = true, true
		}
	}
	for name := range optionsByName { // a linker stores a string in the tail of a longer one
		found[name] = true
	}
	listed, _ := exec.Command(fmt.Sprint("clang-", major), "--autocomplete=-").Output() // the caller counts what it gets
	for line := range strings.Lines(string(listed)) {
		name, _, _ := strings.Cut(line, "\t")
		found[name] = true
	}
	maps.DeleteFunc(found, func(name string, _ bool) bool { return !option.MatchString(name) || apart.MatchString(name) })
	names := slices.Sorted(maps.Keys(found))
	for i, name := range names {
		names[i] = strings.Replace(name, "=", "=1", 1) // clang crashes on some empty values
	}
	return names
}

// Each spelling is followed by three words, and clang says which of those it takes for inputs, by missing them.
func TestValuesAreTakenAsClangTakesThem(t *testing.T) {
	values := func(i int) []string {
		return []string{fmt.Sprint("a", i, ".o"), fmt.Sprint("b", i, ".o"), fmt.Sprint("c", i, ".o")}
	}
	for _, major := range []int{19, 22} {
		t.Run(fmt.Sprint("clang-", major), func(t *testing.T) {
			t.Parallel()
			options, words := spellings(t, major), []string{"-###"}
			for i, option := range options {
				words = append(append(words, option), values(i)...)
			}
			clang := exec.Command(fmt.Sprint("clang-", major), append(words, "-ferror-limit=0")...)
			clang.Dir = t.TempDir()
			out, _ := clang.CombinedOutput()
			found := func(pattern string) map[string]bool {
				set := map[string]bool{}
				for _, m := range regexp.MustCompile(pattern).FindAllSubmatch(out, -1) {
					set[string(m[1])] = true
				}
				return set
			}
			isInput, unknown := found(`no such file or directory: '(\w+\.o)'`), found(`(?:unknown argument|unsupported option):? '([^' ]+)[' ]`)
			if known := len(options) - len(unknown); known < 2500 || len(isInput) < len(options) {
				t.Fatalf("clang knows %d options and saw %d inputs:\n%s", known, len(isInput), out[max(0, len(out)-2000):])
			}
			for i, option := range options {
				a, _ := parseOption(append([]string{option}, values(i)...))
				theirs := len(slices.DeleteFunc(values(i), func(word string) bool { return isInput[word] }))
				if ours := len(a.Words) - 1; ours != theirs && !unknown[option] {
					t.Errorf("%s takes %d words in clang, and %d here", option, theirs, ours)
				}
			}
		})
	}
}
