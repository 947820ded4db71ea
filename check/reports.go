package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/ianlancetaylor/demangle"

	"goffload/internal/lazy"
	"goffload/runtime/finding"
)

// A Report is a finding as people read it.
type Report struct {
	Rule  finding.Rule
	Title string
	Count uint64
	Steps []Step

	printed uint64 // of the count
}

type Step struct {
	Text      string
	Locations []Location // the innermost first
	Advice    string     // on how to get those

	symbol string
}

type Location struct {
	Function, File string
	Line           int
	IsNear         bool // it is only the last line that is known before that of a header
}

func (l Location) String() string {
	if l.Line == 0 {
		return strings.TrimSpace(l.Function + " (" + l.File + ")")
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s:%d", l.Function, l.File, l.Line))
}

var regionName = lazy.Regexp(`^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l(\d+)(_\d+)?$`)

func readable(symbol string) string {
	if m := regionName().FindStringSubmatch(symbol); m != nil {
		return "the target region at line " + m[2] + " in " + readable(m[1])
	}
	const longest = 300
	name := demangle.Filter(symbol)
	if len(name) > longest {
		name = demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams)
	}
	return name
}

func deviceLocations(place string) (all []Location) {
	for line := range strings.Lines(place) {
		text, isNear := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "~")
		colon := max(strings.LastIndexByte(text, ':'), 0)
		number, _ := strconv.Atoi(text[min(colon+1, len(text)):]) // the compiler has written it
		all = append(all, Location{File: text[:colon], Line: number, IsNear: isNear})
	}
	return all
}

// A collector prints each fault once, when it is first found.
type collector struct {
	Options
	symbols    symbolizer
	byKey      map[string]*Report // nil if it is suppressed
	reports    []*Report
	held       map[string]heldMemory
	said       map[string]bool
	hasBegun   bool
	suppressed int
	failure    error
}

type heldMemory struct {
	*finding.Finding
	order int
}

func newCollector(o Options) *collector {
	return &collector{Options: o, symbols: symbolizer{}, byKey: map[string]*Report{}, held: map[string]heldMemory{}, said: map[string]bool{}}
}

func (c *collector) add(r finding.Record) {
	switch c.hasBegun = true; {
	case r.Holds != "":
		c.held[r.Holds] = heldMemory{r.Finding, len(c.held)}
	case r.Frees != "":
		delete(c.held, r.Frees)
	case r.Finding != nil:
		if report, isNew := c.enter(r.Finding); isNew {
			c.print(report)
		}
	case r.Failure != "":
		c.failure = cmp.Or(c.failure, fmt.Errorf("a kernel could not be run, and so was not checked: %s", r.Failure))
	case r.Unchecked != "" && !c.said[r.Unchecked]:
		c.said[r.Unchecked] = true
		c.line("warning: not checked: %s", r.Unchecked)
	}
}

// key is the same for one fault in any thread, launch or process. Of the host's code, only that at fault counts.
func key(f *finding.Finding) string {
	var parts []string
	for i, s := range f.Steps {
		switch {
		case s.InKernel:
			parts = append(parts, s.Symbol+" "+s.Place)
		case i == 0:
			parts = append(parts, fmt.Sprint(s.Symbol, s.Callers))
		}
	}
	if slices.Sort(parts); f.Rule == finding.Race { // either may come first, at any distance
		return fmt.Sprint(f.Rule, strings.Contains(f.Title, "shared"), parts)
	}
	return fmt.Sprint(f.Title, parts)
}

func (c *collector) enter(f *finding.Finding) (r *Report, isNew bool) {
	r, isKnown := c.byKey[key(f)]
	if r != nil {
		r.Count += f.Count
	}
	if isKnown {
		return r, false
	}
	r = &Report{Rule: f.Rule, Title: f.Title, Count: f.Count}
	for _, s := range f.Steps {
		step := Step{symbol: readable(s.Symbol), Text: strings.Replace(s.Text, "{}", readable(s.Symbol), 1), Locations: append(deviceLocations(s.Place), c.symbols.locate(s.Callers)...)}
		switch {
		case s.InKernel && s.Place == "":
			step.Advice = "build with -lineinfo or -g to see the line"
		case s.Callers != nil && !slices.ContainsFunc(step.Locations, func(l Location) bool { return l.Line > 0 }):
			step.Advice = "build with -g to see the line"
		}
		r.Steps = append(r.Steps, step)
	}
	if c.Suppressions.match(r) {
		c.byKey[key(f)] = nil
		c.suppressed++
		return nil, false
	}
	c.byKey[key(f)], c.reports = r, append(c.reports, r)
	return r, true
}

// line begins as compute-sanitizer's do, which is what CTest reads.
func (c *collector) line(format string, args ...any) {
	_, _ = fmt.Fprintln(c.Log, strings.TrimSpace("========= "+fmt.Sprintf(format, args...))) // the exit status still tells
}

func (c *collector) print(r *Report) {
	c.line("%s [%s]", r.Title, r.Rule)
	for _, s := range r.Steps {
		c.line("    %s", s.Text)
		for _, l := range s.Locations {
			c.line("        %s %s", map[bool]string{false: "at", true: "near"}[l.IsNear], l)
		}
		if s.Advice != "" {
			c.line("        (%s)", s.Advice)
		}
	}
	if r.printed = r.Count; r.Count > 1 {
		c.line("    it happened %d times", r.Count)
	}
	c.line("")
}

// finish passes over the leaks of a program that was killed.
func (c *collector) finish(hasExited bool) []*Report {
	known := len(c.reports)
	for _, h := range slices.SortedFunc(maps.Values(c.held), func(a, b heldMemory) int { return cmp.Compare(a.order, b.order) }) {
		if hasExited {
			c.enter(h.Finding)
		}
	}
	for _, r := range c.reports[known:] {
		c.print(r)
	}
	for i, r := range c.reports {
		if r.Count > r.printed {
			c.line("report %d happened %d times in all", i+1, r.Count)
		}
	}
	if summary := "ERROR SUMMARY: " + english.Plural(len(c.reports), "error", ""); c.suppressed > 0 {
		c.line("%s, and %d suppressed", summary, c.suppressed)
	} else if c.hasBegun {
		c.line("%s", summary)
	}
	return c.reports
}
