package preamble

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"goffload/driver/internal/cache/inputs"
	"goffload/driver/internal/job"
	"goffload/driver/internal/pch"
)

// pushedTopic is that of a note with the macros that headers have been seen to push. Only
// those that a probe names can be found pushed, so it spares most checks a second run.
const pushedTopic = "pushed macros"

// check preprocesses a draft, and says why package pch does not allow it to be precompiled.
func (r *Runner) check(ctx context.Context, j *job.Job, d draft) (manifests []inputs.Manifest, unfit, err error) {
	source, output := j.Outputs[0]+".probe", j.Outputs[0]+".probe.i"
	defer os.Remove(output) //nolint:errcheck // it goes with the temporary folder
	text := slices.Concat(d.after.text, d.text)
	preprocess := d.jobFor(j, "check headers", job.Clang{Shared: d.after.quoting, Own: []string{"-E", "-w"}, Output: output, Source: source})
	for probed := strings.Fields(r.Store.Noted(pushedTopic)); ; {
		if err := os.WriteFile(source, append(slices.Clip(text), pch.Probes(probed)...), 0o666); err != nil {
			return nil, nil, err
		}
		run := r.Tracker.Watch(ctx, r.Execute, preprocess, time.Now(), nil)
		if errors.Is(run.Untracked, inputs.ErrVolatile) {
			return run.Manifests, run.Untracked, nil
		}
		if run.Untracked != nil {
			return nil, nil, run.Untracked
		}
		files := run.Manifests[0].Files
		pushed, unfit := r.checkFiles(files, j.Clang.Shared, d)
		if unfit != nil {
			return run.Manifests, unfit, nil
		}
		if all := slices.Compact(slices.Sorted(slices.Values(append(pushed, probed...)))); len(all) > len(probed) {
			probed = all
			r.Store.Note(pushedTopic, strings.Join(all, " "))
			continue
		}
		preprocessed, err := os.ReadFile(output)
		rule := j.Parse.Headers
		rule.IsRelative = slices.ContainsFunc(files, func(f inputs.File) bool { return !filepath.IsAbs(f.Path) })
		return run.Manifests, rule.Check(preprocessed), err
	}
}

// checkFiles goes by their names and their own text, and returns the macros that they may push.
func (r *Runner) checkFiles(files []inputs.File, args []string, d draft) (pushed []string, unfit error) {
	given := inputs.ScanOptions(args)
	if given.HasHidden {
		return nil, errors.New("an option has a pragma that clang may forget")
	}
	pushed = given.Pushed
	for _, f := range files {
		t, err := r.Tracker.Text(f.Path, f.Stamp)
		isFoundOtherwise := func(name string) bool {
			return inputs.StampOf(d.quoteDir+"/"+name).IsFile() && !inputs.StampOf(filepath.Dir(f.Path)+"/"+name).Exists()
		}
		switch {
		case err != nil || t.HasHidden:
			return nil, cmp.Or(err, fmt.Errorf("%s has a pragma that clang may forget", f.Path))
		case !filepath.IsAbs(f.Path) && !d.isRelative, strings.Contains(f.Path, "/./"), strings.Contains(f.Path, "//"):
			return nil, fmt.Errorf("%s would have another path", f.Path)
		case d.quoteDir != "" && slices.ContainsFunc(t.Quoted, isFoundOtherwise):
			return nil, fmt.Errorf("%s might include another header", f.Path)
		}
		pushed = append(pushed, t.Pushed...)
	}
	return pushed, nil
}

// checkWayIn makes sure that it does not matter to a header that those which lead to it have not been entered.
func (r *Runner) checkWayIn(p prefix, m inputs.Manifest) error {
	for i, path := range p.through {
		outer := inputs.StampOf(path).Identity()
		for _, f := range m.Files {
			isMentioned := false
			if p.guards[i] != "" && !r.isSystem(f.Path) {
				text, err := os.ReadFile(f.Path)
				isMentioned = err != nil || bytes.Contains(text, []byte(p.guards[i]))
			}
			if isMentioned || inputs.StampOf(f.Path).Identity() == outer {
				return fmt.Errorf("%s depends on %s, which includes it", f.Path, path)
			}
		}
	}
	return nil
}

func (r *Runner) isSystem(path string) bool {
	return strings.HasPrefix(path, "/usr/") || strings.HasPrefix(path, r.Tracker.Root+"/")
}
