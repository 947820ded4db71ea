// Package job is the graph that a plan consists of, and the runner that executes it.
package job

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A Job is a command, or a step that goffload performs itself. It runs after
// the jobs whose outputs are among its inputs.
type Job struct {
	Name string // "device pass"
	// Source and Target say what its diagnostics are about: "a.cu" and "sm_80".
	Source, Target string

	// A command is in Clang if it is a pass, and else in Argv.
	Clang Clang
	Argv  []string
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
	// FromSource is run too if a job that reads IR has anything to report, since it can say where in the source the fault is.
	FromSource *Job
	// Travels says that another machine could run it: a pass over CUDA, or a command
	// that reads nothing but the textual IR which is its last argument.
	Travels bool
	// Yields lowers its priority, so that where cores are few they go to a job with more work after it.
	Yields bool
	Class  *Class
	// Divide is called once the inputs are there. Any jobs that it returns run in this one's place.
	Divide func() (Graph, error)
	// Divides says when and how, for -###.
	Divides string
}

// A Class holds jobs that optimize a GPU's IR or make PTX of it, and would
// write the same for the same IR, but for the name of the architecture.
type Class struct{ Name, Arch string }

// Command returns the words of one that is no step.
func (j *Job) Command() []string {
	if j.Clang.Program != "" {
		return j.Clang.Argv()
	}
	return j.Argv
}

// With returns a pass with more flags.
func (j Job) With(flags ...string) *Job {
	j.Clang.Added = slices.Concat(j.Clang.Added, flags)
	return &j
}

// As returns the job with another command.
func (j Job) As(argv []string) *Job {
	j.Clang, j.Argv = Clang{}, argv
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
			fmt.Fprintf(&out, "\n%s", quote(j.Command()))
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
		{j.Class != nil, "shared among architectures"},
		{j.Travels, "through the launcher"},
		{j.Yields, "at a lower priority"},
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
