package diag

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"goffload/driver/internal/job"
	"goffload/internal/damage"
)

const (
	shared = "In file included from a.cu:1:\nx.h:2:3: error: bad\n    2 | f(\"error: \");\n      | ^\nIn file included from a.cu:2:\ny.h:1:1: note: here\n"
	own    = "a.cu:9:1: warning: odd [-Wodd]\n"
)

func TestReport(t *testing.T) {
	g := job.Graph{
		{Source: "a.cu", Target: "sm_80"}, {Source: "a.cu", Target: "host"}, {Source: "a.cu", Target: "cpu"},
		{Source: "b.cu", Target: "host"}, {Name: "link"},
	}
	got := Report(g, []job.Result{
		{Ran: true, Stderr: []byte(shared + own + shared + "1 warning and 2 errors generated when compiling for sm_80.\n"), Err: job.ErrReported},
		{Ran: true, Stderr: []byte(shared + shared + "2 errors generated when compiling for host.\n"), Err: job.ErrReported},
		{},
		{Ran: true, Stderr: []byte(shared)},
		{Ran: true, Stderr: []byte("ld: text\n"), Err: errors.New("killed")},
	})
	want := shared + own + "goffload: note: the warning above is only for sm_80\n" + shared + shared + "ld: text\ngoffload: error: link: killed\n"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzSplittingLosesNothing(f *testing.F) {
	damage.Fuzz(f, []byte(shared+own+shared), 3000, func(t *testing.T, text []byte) {
		var again strings.Builder
		for _, d := range split(string(text)) {
			again.WriteString(d.text)
		}
		var want strings.Builder // all but a pass's count of its errors
		for line := range strings.Lines(string(text)) {
			if summary().MatchString(colour().ReplaceAllString(line, "")) {
				line = strings.Join(colour().FindAllString(line, -1), "")
			}
			want.WriteString(line)
		}
		if again.String() != want.String() {
			t.Fatalf("%q became %q", text, again.String())
		}
	})
}
