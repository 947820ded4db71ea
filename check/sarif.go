package check

import (
	"encoding/json"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"goffload/runtime/finding"
)

type fields = map[string]any

// SARIF returns the reports in version 2.1.0 of that format. Files under the root are named from there, as code scanning wants.
func SARIF(reports []*Report, root string) ([]byte, error) {
	rules, results := []fields{}, []fields{}
	for _, rule := range slices.Sorted(maps.Keys(finding.Rules)) {
		rules = append(rules, fields{"id": rule, "properties": fields{"tags": []finding.Tool{finding.Rules[rule]}}})
	}
	for _, r := range reports {
		lines, places := []string{r.Title}, []fields{}
		for _, s := range r.Steps {
			lines = append(lines, s.Text)
			if place := physicalLocation(s.Locations, root); place != nil {
				places = append(places, fields{"id": len(places), "physicalLocation": place, "message": fields{"text": s.Text}})
			}
		}
		first := min(len(places), 1)
		results = append(results, fields{
			"ruleId": r.Rule, "level": "error", "message": fields{"text": strings.Join(lines, "\n")},
			"occurrenceCount": r.Count, "locations": places[:first], "relatedLocations": places[first:],
		})
	}
	return json.MarshalIndent(fields{"version": "2.1.0", "runs": []fields{{
		"tool":               fields{"driver": fields{"name": "goffload check", "rules": rules}},
		"originalUriBaseIds": fields{"SRCROOT": fields{"uri": (&url.URL{Scheme: "file", Path: strings.TrimSuffix(root, "/") + "/"}).String()}},
		"results":            results,
	}}}, "", "  ")
}

// physicalLocation prefers the innermost that is the project's own.
func physicalLocation(locations []Location, root string) (place fields) {
	for _, l := range locations {
		at := func(artifact fields) fields {
			return fields{"artifactLocation": artifact, "region": fields{"startLine": l.Line}}
		}
		relative, err := l.File, error(nil)
		if filepath.IsAbs(l.File) {
			relative, err = filepath.Rel(root, l.File)
		}
		switch {
		case l.Line == 0:
		case err == nil && filepath.IsLocal(relative):
			return at(fields{"uri": (&url.URL{Path: filepath.Clean(relative)}).String(), "uriBaseId": "SRCROOT"})
		case place == nil:
			place = at(fields{"uri": (&url.URL{Scheme: "file", Path: l.File}).String()})
		}
	}
	return place
}
