package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"goffload/check"
	"goffload/runtime/finding"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name: "check", Usage: "run a program, and report memory errors and races in its GPU code", ArgsUsage: "PROGRAM [ARGS]",
		Description:     "It needs no GPU and no rebuild, and checks the program's child processes too. The exit status is 1 if it finds anything.",
		HideHelpCommand: true,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "tool", Usage: "check only these `TOOLS`: memcheck, racecheck, initcheck, synccheck"},
			&cli.StringFlag{Name: "leak-check", Value: "no", Usage: "with `full`, report memory that is never freed"},
			&cli.BoolFlag{Name: "uniform-writes", Usage: "report threads that race to write the same value", DisableDefaultText: true},
			&cli.StringSliceFlag{Name: "suppressions", Usage: "pass over the reports that `FILE` matches"},
			&cli.StringFlag{Name: "log-file", Usage: "write the reports to `FILE`"},
			&cli.StringFlag{Name: "sarif", Usage: "also write them to `FILE`, for code scanning"},
			&cli.IntFlag{Name: "error-exitcode", Value: 1, Usage: "exit with `N` if anything is found"},
			&cli.BoolFlag{Name: "require-cuda-init", Value: true, Usage: "with =false, let a program pass that has nothing to check"},
		},
		Action: runCheck,
	}
}

func checkOptions(c *cli.Context) (o check.Options, err error) {
	o = check.Options{Leaks: c.String("leak-check") == "full", UniformWrites: c.Bool("uniform-writes"), AllowsNone: !c.Bool("require-cuda-init"), Log: os.Stderr}
	if !o.Leaks && c.String("leak-check") != "no" {
		return o, errors.New("--leak-check takes full or no")
	}
	for _, name := range c.StringSlice("tool") {
		for tool := range strings.SplitSeq(name, ",") {
			if !slices.Contains(finding.Tools, finding.Tool(tool)) {
				return o, fmt.Errorf("there is no tool %q; choose among %s", tool, finding.Tools)
			}
			o.Tools = append(o.Tools, finding.Tool(tool))
		}
	}
	if slices.Sort(o.Tools); o.Tools == nil {
		o.Tools = finding.Tools
	}
	o.Tools = slices.Compact(o.Tools)
	for _, path := range c.StringSlice("suppressions") {
		file, err := os.Open(path)
		if err != nil {
			return o, err
		}
		more, err := check.ReadSuppressions(path, file)
		if o.Suppressions = append(o.Suppressions, more...); cmp.Or(err, file.Close()) != nil {
			return o, err
		}
	}
	return o, nil
}

func runCheck(c *cli.Context) (err error) {
	o, err := checkOptions(c)
	if err != nil || c.NArg() == 0 {
		return cmp.Or(err, errors.New("name a program to check, as in 'goffload check ./a.out'"))
	}
	// A file that cannot be written shows before the run.
	files := map[string]*os.File{}
	for _, option := range []string{"log-file", "sarif"} {
		if c.IsSet(option) {
			if files[option], err = os.Create(c.String(option)); err != nil {
				return err
			}
		}
	}
	if files["log-file"] != nil {
		o.Log = files["log-file"]
	}
	result, err := check.Run(c.Context, o, c.Args().Slice())
	if result != nil && files["sarif"] != nil {
		root, errRoot := os.Getwd()
		text, errText := check.SARIF(result.Reports, root)
		_, errWrite := files["sarif"].Write(append(text, '\n'))
		err = cmp.Or(err, errRoot, errText, errWrite)
	}
	for _, file := range files {
		err = cmp.Or(err, file.Close())
	}
	switch {
	case err != nil:
		return err
	case len(result.Reports) > 0 && c.Int("error-exitcode") != 0:
		return exitStatus(c.Int("error-exitcode"))
	case result.Status.Signaled():
		fmt.Fprintln(os.Stderr, "goffload: a signal has ended the program:", result.Status.Signal())
		return exitStatus(128 + int(result.Status.Signal()))
	case result.Status != 0:
		return exitStatus(result.Status.ExitStatus())
	}
	return nil
}

// An exitStatus is an error that needs no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }
