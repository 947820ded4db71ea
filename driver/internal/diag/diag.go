// Package diag merges what the jobs of a build printed.
//
// Every pass over a source finds the same mistakes. A diagnostic is printed once;
// if only some targets raised it, a note names them.
package diag

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"goffload/driver/internal/job"
	"goffload/internal/lazy"
)

// A diagnostic is a message with its include stack, snippet and notes.
type diagnostic struct {
	headline string // without colour; empty for text that is no diagnostic
	severity string
	text     string
	targets  []string
}

var (
	colour   = lazy.Regexp("\x1b\\[[0-9;]*m")
	headline = lazy.Regexp(`^(?:\S.*?[: ] ?)?(?:fatal )?(error|warning|remark|note|fatal) *: `)
	preamble = lazy.Regexp(`^In (?:file included|module .* imported) from `)
	// The counts are of one pass, and would be wrong for the merged list.
	summary = lazy.Regexp(`^\d+ (?:warning|error)s?(?: and \d+ errors?)? generated\b`)
)

// hostCode matches what clang, ptxas and AMD's assembler say of x86 code on a GPU.
var hostCode = lazy.Regexp(`\b_mm\d*_\w+|__builtin_ia32_|\b__m\d+[id]?\b|intrin\.h|constraint .* in asm|unknown register name|` +
	`Not a name of any known instruction|Parsing error near|<inline asm>`)

const hostCodeAdvice = "goffload: note: if this is x86 code that reached a GPU, give it a branch for GPUs " +
	"(#if defined(__NVPTX__) || defined(__AMDGCN__)); if it has a portable branch already, " +
	"--goffload-host-macros=portable selects that by hiding macros such as __SSE2__ from GPU passes\n"

func split(output string) []*diagnostic {
	all := []*diagnostic{{}}
	pending := "" // an include stack, which belongs to the next headline
	for line := range strings.Lines(output) {
		plain := colour().ReplaceAllString(line, "")
		m := headline().FindStringSubmatch(plain)
		switch {
		case preamble().MatchString(plain):
			pending += line
			continue
		case summary().MatchString(plain):
			line = strings.Join(colour().FindAllString(line, -1), "")
		case m != nil && m[1] != "note":
			all = append(all, &diagnostic{headline: plain, severity: strings.Replace(m[1], "fatal", "error", 1)})
		}
		all[len(all)-1].text += pending + line
		pending = ""
	}
	all[len(all)-1].text += pending
	return all
}

// Split cuts what a compiler has printed into its diagnostics, each with its notes.
func Split(output string) (texts []string) {
	for _, d := range split(output) {
		texts = append(texts, d.text)
	}
	return texts
}

// Report returns the text for stderr, in the order of the graph.
func Report(g job.Graph, results []job.Result) string {
	type identity struct {
		source, headline string
		occurrence       int // a template raises one headline for each instance
	}
	var merged []*diagnostic
	sources, seen, ran := map[*diagnostic]string{}, map[identity]*diagnostic{}, map[string][]string{}
	for i := range g {
		j, r := &g[i], results[i]
		if r.Ran && j.Target != "" {
			ran[j.Source] = with(ran[j.Source], j.Target)
		}
		occurrences := map[string]int{}
		for _, d := range slices.Concat(split(string(r.Stderr)), failure(j, r.Err)) {
			id := identity{j.Source, d.headline, occurrences[d.headline]}
			occurrences[d.headline]++
			if first := seen[id]; first != nil && d.headline != "" {
				d = first
			} else {
				seen[id], sources[d], merged = d, j.Source, append(merged, d)
			}
			if j.Target != "" && d.headline != "" {
				d.targets = with(d.targets, j.Target)
			}
		}
	}

	var out strings.Builder
	for _, r := range results {
		out.WriteString(r.Report)
	}
	advised := false
	for _, d := range merged {
		out.WriteString(d.text)
		if len(d.targets) > 0 && len(d.targets) < len(ran[sources[d]]) {
			fmt.Fprintf(&out, "goffload: note: the %s above is only for %s\n", d.severity, strings.Join(d.targets, ", "))
			if d.severity == "error" && !slices.Contains(d.targets, "host") && hostCode().MatchString(d.text) && !advised {
				out.WriteString(hostCodeAdvice)
				advised = true
			}
		}
	}
	return out.String()
}

// failure words the error of a job that has not explained itself.
func failure(j *job.Job, err error) []*diagnostic {
	if err == nil || errors.Is(err, job.ErrReported) {
		return nil
	}
	subject := j.Source
	if subject == "" || j.Step == nil {
		subject = j.Title()
	}
	text := fmt.Sprintf("goffload: error: %s: %v\n", subject, err)
	return []*diagnostic{{headline: text, severity: "error", text: text}}
}

func with(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
