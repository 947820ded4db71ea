package command

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"goffload/driver"
)

const toolOptions = "[--cuda-path=DIR|builtin] [--goffload-clang=PATH]"

func toolchainCommand() *cli.Command {
	return withClangOptions(&cli.Command{
		Name:      "toolchain",
		Usage:     "print the path of a CMake toolchain file",
		ArgsUsage: toolOptions,
	}, func(c *cli.Context, inv driver.Invocation) error {
		path, err := driver.Toolchain(c.Context, inv)
		if err == nil {
			_, err = fmt.Fprintln(c.App.Writer, path)
		}
		return err
	})
}
