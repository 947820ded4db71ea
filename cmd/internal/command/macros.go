package command

import (
	"cmp"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"goffload/driver"
)

func macrosCommand() *cli.Command {
	return withClangOptions(&cli.Command{
		Name:      "macros",
		Usage:     "show which predefined macros differ between the host and the devices, and why",
		ArgsUsage: "[clang's options] [FILE]",
	}, func(c *cli.Context, inv driver.Invocation) error {
		table, err := driver.Macros(c.Context, inv)
		if err != nil {
			return err
		}
		return printMacros(c.App.Writer, table)
	})
}

func printMacros(w io.Writer, table driver.MacroTable) error {
	const widest = 24
	text := "MACRO\t" + strings.Join(table.Passes, "\t") + "\tWHY\n"
	for _, row := range table.Rows {
		text += row.Name + "\t"
		for _, value := range row.Values {
			switch {
			case value == nil:
				text += "-\t"
			case len(*value) > widest:
				text += (*value)[:widest-3] + "...\t"
			default:
				text += cmp.Or(*value, "(empty)") + "\t"
			}
		}
		text += row.Why + "\n"
	}
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(columns, text)
	return cmp.Or(err, columns.Flush())
}
