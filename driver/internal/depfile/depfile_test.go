package depfile

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"goffload/internal/damage"
)

func TestWrite(t *testing.T) {
	got := string(Write([]string{"a.o", "b"}, []string{"a.c", Escape(`x\ #$.h`), "a.c"}, true))
	if want := "a.o b: a.c \\\n  x\\\\\\ \\#$$.h\nx\\\\\\ \\#$$.h:\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReadUndoesWrite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const alphabet = `a \#$:`
	for range 5000 {
		var words []string
		for i := range 1 + random.IntN(4) {
			var path []byte
			for range random.IntN(6) {
				path = append(path, alphabet[random.IntN(len(alphabet))])
			}
			path = append(path, byte('0'+i))
			if words = append(words, Escape(string(path))); Unescape(words[i]) != string(path) {
				t.Fatalf("%q became %q", path, Unescape(words[i]))
			}
		}
		if got := Read(string(Write([]string{Target}, words, false))); !slices.Equal(got, words) {
			t.Fatalf("%q became %q", words, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	damage.Fuzz(f, []byte("goffload: a.c \\\n  b\\ c\\\\\\ \\#$$.h ./d\n"), 2000, func(t *testing.T, rule []byte) {
		for _, word := range Read(string(rule)) {
			if path := Unescape(word); word == "" || len(path) > len(word) || !strings.Contains(word, "\n") && Unescape(Escape(path)) != path {
				t.Errorf("%q became %q", word, path)
			}
		}
	})
}
