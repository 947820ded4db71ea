package check

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"goffload/runtime/finding"
)

// Suppressions are in the format of clang's sanitizers: "rule:pattern" on each line, where * stands for any text.
type Suppressions []suppression

type suppression struct {
	rule    finding.Rule
	pattern *regexp.Regexp
}

// ReadSuppressions takes a name for its errors.
func ReadSuppressions(name string, file io.Reader) (all Suppressions, err error) {
	const limit = 1 << 20
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), limit+1))
	if err != nil {
		return nil, err
	} else if len(text) > limit {
		return nil, fmt.Errorf("%s has more than 1 MiB; shorten it with *", name)
	}
	for i, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		word, pattern, _ := strings.Cut(line, ":")
		rule := finding.Rule(strings.TrimSpace(word))
		if pattern = strings.TrimSpace(pattern); pattern == "" || finding.Rules[rule] == "" && rule != "*" {
			return nil, fmt.Errorf("%s:%d: write RULE:PATTERN, where the rule is * or one of %s", name, i+1, slices.Sorted(maps.Keys(finding.Rules)))
		}
		expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
		if last := pattern[len(pattern)-1]; '0' <= last && last <= '9' { // line 1 is not line 12
			expression += `(\D|$)`
		}
		compiled, err := regexp.Compile(expression)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		all = append(all, suppression{rule, compiled})
	}
	return all, nil
}

// match looks at the kernels, variables, functions and lines that a report names.
func (all Suppressions) match(r *Report) bool {
	var names []string
	for _, s := range r.Steps {
		names = append(names, s.symbol)
		for _, l := range s.Locations {
			names = append(names, l.String())
		}
	}
	return slices.ContainsFunc(all, func(s suppression) bool {
		return (s.rule == "*" || s.rule == r.Rule) && slices.ContainsFunc(names, s.pattern.MatchString)
	})
}
