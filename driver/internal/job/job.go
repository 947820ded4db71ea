// Package job is the graph that a plan consists of, and the runner that executes it.
package job

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"goffload/driver/internal/pch"
)

// A Job is a command, or a step that goffload performs itself. It runs after
// the jobs whose outputs are among its inputs.
type Job struct {
	Name string // "device pass"
	// Source and Target say what its diagnostics are about: "a.cu" and "sm_80".
	Source, Target string

	Argv []string
	Env  []string // added to goffload's own
	// Stdout is the output that receives what the command prints, if any.
	Stdout string
	// Keeps chooses the lines of what it prints that are of use, if not all are.
	Keeps func(line []byte) bool
	Step  Step

	Inputs, Outputs []string
	// Cleanup says what becomes of the outputs when the job does not succeed.
	Cleanup Cleanup

	// Repeatable says that it does nothing but write its outputs and print, and reads nothing
	// but its inputs, the files that its arguments name, and the headers if it parses.
	Repeatable bool
	// Context is what else decides the result, such as what -march=native means here.
	Context string
	Parse   *Parse
	Dialect *Dialect
	// OnlyLinks says that clang does nothing but run a linker, with a command that depends only on
	// its arguments and on what is installed.
	OnlyLinks bool
	// FromSource is run too if a job that reads IR has anything to report, since it can say where in the source the fault is.
	FromSource *Job
	// Travels says that another machine could run it. It reads nothing but textual IR, which is its last argument.
	Travels bool
	Kin     *Kin
	// Divide is called once the inputs are there. Any jobs that it returns run in this one's place.
	Divide func() (Graph, error)
	// Divides says when and how, for -###.
	Divides string
}

// Kin marks a job that optimizes a GPU's IR or makes PTX of it. Those of one group would
// write the same for the same IR, but for the name of the architecture.
type Kin struct{ Group, Arch string }

// Dialect marks a pass over CUDA, which is to accept what nvcc does.
type Dialect struct {
	Device      bool
	NVCC        bool // the command is read as nvcc's
	Relocatable bool
	Quiet       bool // as for -w
	SystemDirs  []string
}

// A Parse describes a job in which clang reads a source, which is its last argument.
type Parse struct {
	// Argv is the part of the job's that any source could share, and Own the rest but for its files.
	Argv, Own []string
	Forced    []string // the names given to -include
	UserDirs  []string // and to -I
	QuoteDirs []string // and to -iquote
	Sysroot   string

	Depfile     string // among the outputs, if it writes one
	OmitsSystem bool   // as for -MMD

	// Inodes are in the names of OpenMP's kernels, so a copy of a file is not as good as the file.
	Inodes bool
	// Precompile says that the options allow a precompiled header. Headers decides which ones may be in it.
	Precompile bool
	// HidesPaths says that nothing in its output tells a header's relative path from the absolute one that a precompiled header has.
	HidesPaths bool
	Headers    pch.Pass
	Prelude    bool // Argv has clang read a great deal before the source
	Travels    bool // another machine could compile it
}

// DepfileOption returns the one that the user gave, or would have to.
func (p *Parse) DepfileOption() string {
	if p.OmitsSystem {
		return "-MMD"
	}
	return "-MD"
}

// With returns a command with more flags before its last argument.
func (j Job) With(flags ...string) *Job {
	j.Argv = slices.Insert(slices.Clone(j.Argv), len(j.Argv)-1, flags...)
	return &j
}

// A Cleanup is a rule for removing outputs.
type Cleanup uint8

// The rules.
const (
	// RemoveAlways also removes a stale output when an earlier job failed.
	RemoveAlways Cleanup = iota
	// RemoveIfStarted spares the old executable after a compile error, as clang does.
	RemoveIfStarted
	// RemoveNever is for a step that commits its outputs atomically and shares them.
	RemoveNever
)

// A Step is work that runs inside goffload. It is a value that says all that it
// will do, given the job's files.
type Step interface {
	Run(ctx context.Context, sh *Shell, inputs, outputs []string) error
}

// Title names the job for a person.
func (j *Job) Title() string {
	title := j.Name
	if j.Target != "" {
		title += " for " + j.Target
	}
	if j.Source != "" {
		title = j.Source + ": " + title
	}
	return title
}

// A Graph is jobs in an order in which they can run.
type Graph []Job

// After returns, for each job, the earlier ones that it waits for.
func (g Graph) After() [][]int {
	after, producer := make([][]int, len(g)), map[string]int{}
	for i, j := range g {
		seen := map[int]bool{}
		for _, input := range j.Inputs {
			if p, ok := producer[input]; ok && !seen[p] {
				seen[p] = true
				after[i] = append(after[i], p)
			}
		}
		for _, output := range j.Outputs {
			producer[output] = i
		}
	}
	return after
}

// Print writes the graph for -###, with commands quoted as clang quotes them.
func (g Graph) Print(w io.Writer) error {
	var out strings.Builder
	for i, after := range g.After() {
		j := &g[i]
		fmt.Fprintf(&out, "# %d. %s", i+1, j.Title())
		for n, earlier := range after {
			fmt.Fprintf(&out, "%s %d", [2]string{", after", ","}[min(n, 1)], earlier+1)
		}
		for _, policy := range j.policies() {
			out.WriteString("; " + policy)
		}
		if j.Step == nil {
			fmt.Fprintf(&out, "\n%s", quote(j.Argv))
			if j.Stdout != "" {
				out.WriteString(" >" + quote([]string{j.Stdout}))
			}
			out.WriteByte('\n')
			continue
		}
		description := strings.TrimSuffix(fmt.Sprintf("%T%+[1]v", j.Step), "{}")
		_, description, _ = strings.Cut(description, ".")
		fmt.Fprintf(&out, "\n (in-process) %s%s ->%s\n", description, quote(j.Inputs), quote(j.Outputs))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// policies say what may take the place of a job as it is printed.
func (j *Job) policies() (all []string) {
	for _, policy := range []struct {
		applies bool
		text    string
	}{
		{j.Repeatable, "cached"},
		{j.Repeatable && j.Parse != nil && j.Parse.Precompile, "with precompiled headers"},
		{j.Kin != nil, "shared among architectures"},
		{j.Travels || j.Parse != nil && j.Parse.Travels, "through the launcher"},
		{j.OnlyLinks, "without clang once its linker's command is known"},
		{j.FromSource != nil, "again from the source if it reports anything"},
		{j.Divide != nil, j.Divides},
	} {
		if policy.applies {
			all = append(all, policy.text)
		}
	}
	return all
}

var escaper = strings.NewReplacer(`"`, `\"`, `\`, `\\`, `$`, `\$`, "`", "\\`")

func quote(words []string) string {
	var line strings.Builder
	for _, word := range words {
		line.WriteString(` "` + escaper.Replace(word) + `"`)
	}
	return line.String()
}
