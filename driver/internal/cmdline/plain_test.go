package cmdline

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"goffload/driver/plain"
	"goffload/internal/target"
)

// Package plain cannot import this one, and has lists of its own. Whatever it takes, the driver has to hand to clang too.
func TestPlainCompilesOffloadNothing(t *testing.T) {
	names := slices.Sorted(maps.Keys(optionsByName))
	names = append(names, slices.Sorted(maps.Keys(wholeIndex()))...)
	values := slices.Concat([]string{"true", "sm_80", "cpu", "cu", "64", "b.c", "b.cu", "-c", "@file"}, slices.Sorted(maps.Keys(nvccWarnings)))
	var spellings [][]string
	for _, name := range names {
		spellings = append(spellings, []string{name})
		for _, value := range values {
			spellings = append(spellings, []string{name, value}, []string{name + value}, []string{name + "=" + value})
		}
	}
	var taken [][]string
	check := func(options []string) {
		args := slices.Concat([]string{"-fopenmp"}, options, []string{"-c", "a.c"})
		sources := plain.Sources(args)
		if sources == nil {
			return
		}
		taken = append(taken, options)
		c, err := Parse(args, false)
		if err != nil {
			t.Fatalf("%q: %v", args, err)
		}
		r, err := NewRequest(c, false)
		isUnforeseen := func(in Input) bool { return in.Language != target.Plain || !slices.Contains(sources, in.Path) }
		if err != nil || r.AsksForCUDA() || r.Goal == Linked || r.Has("--goffload-", "--version") || slices.ContainsFunc(r.Inputs(), isUnforeseen) {
			t.Errorf("%q is taken for a plain compile", args)
		}
	}
	for _, options := range spellings {
		check(options)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for singles := len(taken); len(taken) < singles+2000; {
		check(slices.Concat(taken[random.IntN(singles)], taken[random.IntN(singles)]))
	}

	usual := "-DA=1 -I inc -isystem /opt/x -O2 -g -std=gnu11 -fPIC -Wall -Werror=vla -march=native -MD -MT a.o -MF a.d -o a.o -c a.c"
	if got := plain.Sources(strings.Fields(usual)); !slices.Equal(got, []string{"a.c"}) {
		t.Errorf("the sources of a usual command are %q", got)
	}
}
