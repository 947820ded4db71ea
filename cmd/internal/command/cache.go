package command

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"goffload/driver"
)

func cacheCommand() *cli.Command {
	return &cli.Command{
		Name: "cache", Usage: "show the cache of results and precompiled headers, or clear it", ArgsUsage: "[clear]",
		Action: func(c *cli.Context) error {
			if c.NArg() > 1 || c.NArg() == 1 && c.Args().First() != "clear" {
				return fmt.Errorf("unexpected argument %s; use 'goffload cache' or 'goffload cache clear'", c.Args().Get(c.NArg()-1))
			}
			state, err := driver.Cache(c.NArg() == 1)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(c.App.Writer, "cache   %s\nfolder  %s\nsize    %s\nlimit   %s\n",
				map[bool]string{true: "on", false: "off"}[state.On], state.Dir, humanize.Bytes(uint64(state.Size)), humanize.Bytes(uint64(state.Limit)))
			return err
		},
	}
}
