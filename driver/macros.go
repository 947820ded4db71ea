package driver

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/plan"
	"goffload/internal/target"
	"goffload/macros"
)

// A MacroTable is the predefined macros that differ between the passes of a compile.
type MacroTable struct {
	Passes []string // "host", then the devices
	Rows   []MacroRow
}

// A MacroRow is one macro.
type MacroRow struct {
	Name   string
	Values []*string // for each pass; nil where it is not defined
	Why    string
}

// Macros compares the passes that the options would give a source. A source among
// them says only which language is meant; with none, it is OpenMP or else CUDA.
func Macros(ctx context.Context, inv Invocation) (table MacroTable, err error) {
	given, err := read(inv)
	if err != nil {
		return table, err
	}
	err = withScratch(given.env, func(env plan.Environment) error {
		request, err := withEmptySource(given.Request, env.Scratch)
		if err != nil {
			return err
		}
		graph, dumps, err := plan.Macros(request, env)
		if err == nil {
			err = executePlainly(ctx, inv, graph, request.Jobs, env.Scratch)
		}
		if err == nil {
			table, err = compareMacros(request, dumps)
		}
		return err
	})
	return table, err
}

func withEmptySource(r *cmdline.Request, scratch string) (*cmdline.Request, error) {
	empty := cmdline.Arg{Value: filepath.Join(scratch, "empty.cu"), Type: r.Last("-x").Value}
	if sources := slices.DeleteFunc(r.Inputs(), func(in cmdline.Input) bool { return !in.Source }); len(sources) > 0 {
		empty = cmdline.Arg{Value: filepath.Join(scratch, "empty"+filepath.Ext(sources[0].Path)), Type: sources[0].Type}
	} else if r.Has("-fopenmp", "-fopenmp=") {
		empty.Value = filepath.Join(scratch, "empty.c")
	}
	args := slices.DeleteFunc(slices.Clone(r.Args), func(a cmdline.Arg) bool { return a.Name == "" || strings.HasPrefix(a.Name, "-M") })
	request := *r
	request.Goal = cmdline.Preprocessed
	request.Command = &cmdline.Command{Args: append(args, empty), NVCC: r.NVCC}
	return &request, os.WriteFile(empty.Value, nil, 0o666)
}

func compareMacros(r *cmdline.Request, dumps []plan.MacroDump) (table MacroTable, err error) {
	values := map[string][]*string{}
	var kinds []target.Kinds
	for i, dump := range dumps {
		text, err := os.ReadFile(dump.Path)
		if err != nil {
			return table, err
		}
		table.Passes, kinds = append(table.Passes, dump.Arch.String()), append(kinds, dump.Kind())
		for line := range strings.Lines(string(text)) {
			name, value, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, "#define ")), " ")
			if values[name] == nil {
				values[name] = make([]*string, len(dumps))
			}
			values[name][i] = &value
		}
	}
	kinds = append(kinds[1:], kinds[0]) // a device's rule explains more than the host's
	var unexplained []MacroRow
	for _, name := range slices.Sorted(maps.Keys(values)) {
		row := MacroRow{name, values[name], cmp.Or(usersReason(r, name), macros.Why(name, r.HostMacros, kinds...))}
		differs := func(v *string) bool { return (v == nil) != (row.Values[0] == nil) || v != nil && *v != *row.Values[0] }
		switch {
		case !slices.ContainsFunc(row.Values, differs):
		case row.Why != "":
			table.Rows = append(table.Rows, row)
		default:
			row.Why = "clang defines it from the pass's target and options"
			unexplained = append(unexplained, row)
		}
	}
	table.Rows = append(table.Rows, unexplained...)
	return table, nil
}

// usersReason explains a macro that the command line sets for only some passes.
func usersReason(r *cmdline.Request, name string) string {
	for _, a := range r.All("-D", "-U") {
		if macro, _, _ := strings.Cut(a.Value, "="); macro == name && a.To != target.AllPasses {
			return "your " + a.Name + a.Value + " reaches only some passes"
		}
	}
	return ""
}
