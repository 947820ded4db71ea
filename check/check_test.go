package check

import (
	"math/rand/v2"
	"strings"
	"testing"

	"goffload/runtime/finding"
)

func TestSuppressions(t *testing.T) {
	r := &Report{Rule: finding.Race, Steps: []Step{{symbol: "scan<int>(int*)", Locations: []Location{{File: "/src/a é.cu", Line: 12}}}}}
	for text, want := range map[string]bool{
		"race:scan": true, "*:scan<*>": true, "race: a é.cu:12 ": true, "\ufeff# x\r\n\r\nrace:/src/*.cu\r\n": true,
		"race:a é.cu:1": false, "leak:scan": false, "race:s.an": false, "": false,
	} {
		all, err := ReadSuppressions("f", strings.NewReader(text))
		if err != nil || all.match(r) != want {
			t.Errorf("%q: got %v, %v", text, !want, err)
		}
	}
	for _, text := range []string{"#\nscan", "#\nraces:scan", "#\nrace:"} {
		if _, err := ReadSuppressions("f", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), "f:2: ") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAnyTextSuppressesItself(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(1, 1)), []rune(`ab1:*.\([{+?^$|é`)
	for range 2000 {
		var name []rune
		for range 1 + random.IntN(8) {
			name = append(name, letters[random.IntN(len(letters))])
		}
		all, err := ReadSuppressions("f", strings.NewReader("race:"+string(name)))
		if err != nil || !all.match(&Report{Rule: finding.Race, Steps: []Step{{symbol: string(name)}}}) {
			t.Fatalf("%q: %v", string(name), err)
		}
	}
}

func TestInlinedCallersAreNamedInOrder(t *testing.T) {
	var log strings.Builder
	c := newCollector(Options{Log: &log})
	f := &finding.Finding{Rule: finding.Misaligned, Title: "T", Count: 1, Steps: []finding.Step{{Text: "in {}", Symbol: "_Z1kPi", InKernel: true, Place: "a:b.h:3\nc.h:4\n~d.cu:5"}}}
	c.add(finding.Record{Finding: f})
	c.add(finding.Record{Finding: f})
	c.finish(true)
	want := "T [misaligned] in k(int*) at a:b.h:3 at c.h:4 near d.cu:5 report 1 happened 2 times in all ERROR SUMMARY: 1 error"
	if got := strings.Join(strings.Fields(strings.ReplaceAll(log.String(), "=", "")), " "); got != want {
		t.Errorf("got %q", got)
	}
}
