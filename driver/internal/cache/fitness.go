package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"goffload/driver/internal/job"
	"goffload/driver/internal/pch"
)

// pushedTopic is that of a note with the macros that headers have been seen to push. Only
// those that a probe names can be found pushed, so it spares most checks a second run.
const pushedTopic = "pushed macros"

var errVolatile = errors.New("it asks for the time, or for a file that cannot be watched")

// checkHeader preprocesses a draft, and says why package pch does not allow it to be precompiled.
func (c *Cache) checkHeader(ctx context.Context, j *job.Job, d draft) (seen []observation, unfit, err error) {
	parse, source, output := *j.Parse, j.Outputs[0]+".probe", j.Outputs[0]+".probe.i"
	parse.Depfile, parse.OmitsSystem, parse.Travels = "", false, false
	defer os.Remove(output) //nolint:errcheck // it goes with the temporary folder
	text := slices.Concat(d.after.text, d.text)
	for probed := strings.Fields(c.Noted(pushedTopic)); ; {
		if err := os.WriteFile(source, append(slices.Clip(text), pch.Probes(probed)...), 0o666); err != nil {
			return nil, nil, err
		}
		w := c.watch(ctx, &job.Job{
			Name: "check headers", Source: j.Source, Target: j.Target, Parse: &parse, Outputs: []string{output},
			Argv: slices.Concat(parse.Argv[:1], d.flags, d.after.quoting, parse.Argv[1:], []string{"-E", "-w", "-o", output, source}),
		}, time.Now(), header{})
		if w.err != nil || w.volatile {
			return w.seen, errVolatile, w.err
		}
		pushed, unfit := c.checkFiles(w.seen[0].Files, parse.Argv, d)
		if unfit != nil {
			return w.seen, unfit, nil
		}
		if all := slices.Compact(slices.Sorted(slices.Values(append(pushed, probed...)))); len(all) > len(probed) {
			probed = all
			c.Note(pushedTopic, strings.Join(all, " "))
			continue
		}
		preprocessed, err := os.ReadFile(output)
		parse.Headers.IsRelative = slices.ContainsFunc(w.seen[0].Files, func(f file) bool { return !filepath.IsAbs(f.Path) })
		return w.seen, parse.Headers.Check(preprocessed), err
	}
}

// checkFiles goes by their names and their own text, and returns the macros that they may push.
func (c *Cache) checkFiles(files []file, args []string, d draft) (pushed []string, unfit error) {
	given := scanText(definitionsIn(args))
	if pushed = given.pushed; given.hasHidden {
		return nil, errors.New("an option has a pragma that clang may forget")
	}
	for _, f := range files {
		t, err := c.disk.text(f.Path, f.Stamp)
		isFoundOtherwise := func(name string) bool {
			other := stampOf(d.quoteDir + "/" + name)
			return other.isFile() && stampOf(filepath.Dir(f.Path)+"/"+name) == stamp{}
		}
		switch {
		case err != nil || t.hasHidden:
			return nil, cmp.Or(err, fmt.Errorf("%s has a pragma that clang may forget", f.Path))
		case !filepath.IsAbs(f.Path) && !d.isRelative, strings.Contains(f.Path, "/./"), strings.Contains(f.Path, "//"):
			return nil, fmt.Errorf("%s would have another path", f.Path)
		case d.quoteDir != "" && slices.ContainsFunc(t.quoted, isFoundOtherwise):
			return nil, fmt.Errorf("%s might include another header", f.Path)
		}
		pushed = append(pushed, t.pushed...)
	}
	return pushed, nil
}
