package driver

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"goffload/driver/internal/diag"
	"goffload/driver/internal/job"
	"goffload/internal/lazy"
)

// An outcome is all that the user gets from a command.
type outcome struct {
	printed string
	files   map[string][]byte
}

func outcomeOf(graph job.Graph, scratch string, results []job.Result) outcome {
	o := outcome{printed: diag.Report(graph, results), files: map[string][]byte{}}
	for i, j := range graph {
		o.printed += string(results[i].Stdout)
		for _, path := range j.Outputs {
			info, err := os.Stat(path)
			if err == nil && info.Mode().IsRegular() && !strings.HasPrefix(path, scratch+"/") {
				o.files[path], _ = os.ReadFile(path) // one that cannot be read compares as empty
			}
		}
	}
	o.printed = ptxasTime().ReplaceAllString(o.printed, "")
	return o
}

// ptxasTime is what ptxas -v says of its own speed.
var ptxasTime = lazy.Regexp(`Compile time = [\d.]+ ms`)

// verify runs a graph again without the cache, and returns those results, with an error if the cache's were others.
func verify(graph job.Graph, scratch string, cachedResults []job.Result, plainly func() []job.Result) ([]job.Result, error) {
	cached := outcomeOf(graph, scratch, cachedResults)
	results := plainly()
	plain := outcomeOf(graph, scratch, results)

	var faults []string
	if cached.printed != plain.printed {
		faults = append(faults, fmt.Sprintf("with it, the messages were %q", cached.printed))
	}
	for _, path := range slices.Sorted(maps.Keys(cached.files)) {
		if data, made := plain.files[path]; made && bytes.Equal(data, cached.files[path]) {
			continue
		}
		fault := path + " differs"
		if os.WriteFile(path+".cached", cached.files[path], 0o666) == nil {
			fault += " from " + path + ".cached"
		}
		faults = append(faults, fault)
	}
	if len(plain.files) > len(cached.files) {
		faults = append(faults, "with it, a file was missing")
	}
	if len(faults) == 0 {
		return results, nil
	}
	return results, fmt.Errorf("the cache changed the result: %s; this is a fault in goffload, which GOFFLOAD_CACHE=off avoids", strings.Join(faults, "; "))
}
