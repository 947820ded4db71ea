package command

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"goffload/driver"
)

func doctorCommand() *cli.Command {
	return withClangOptions(&cli.Command{
		Name:      "doctor",
		Usage:     "show what is installed, try each language on each target, and say how to fix what fails",
		ArgsUsage: toolOptions,
	}, func(c *cli.Context, inv driver.Invocation) error {
		report, err := driver.Doctor(c.Context, inv)
		if err != nil {
			return err
		}
		text, works := "Found\n", false
		for _, f := range report.Findings {
			text += "  " + f.What + "\t" + cmp.Or(f.Found, "none") + "\n"
		}
		text += "\nTried\n"
		for _, t := range report.Trials {
			text += "  " + t.Language + " for " + t.Target + "\t" + t.Outcome + "\n"
			if works = works || t.Fix == ""; t.Fix != "" {
				text += "\t" + strings.ReplaceAll(t.Cause, "\t", " ") + "\n\tfix: " + t.Fix + "\n"
			}
		}
		columns := tabwriter.NewWriter(c.App.Writer, 0, 0, 2, ' ', 0)
		_, err = io.WriteString(columns, text)
		if err = cmp.Or(err, columns.Flush()); err == nil && !works {
			err = errors.New("nothing can be built")
		}
		return err
	})
}
