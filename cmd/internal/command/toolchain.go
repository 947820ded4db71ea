package command

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"goffload/driver"
)

const toolOptions = "[--cuda-path=DIR|builtin] [--goffload-clang=PATH]"

func toolchainCommand() *cli.Command {
	return printingPath(&cli.Command{Name: "toolchain", Usage: "print the path of a CMake toolchain file", ArgsUsage: toolOptions}, driver.Toolchain)
}

func toolkitCommand() *cli.Command {
	return printingPath(&cli.Command{
		Name: "toolkit", Usage: "make a CUDA toolkit whose nvcc is goffload, and print its path", ArgsUsage: toolOptions + " [DIR]",
	}, driver.Toolkit)
}

func headersCommand() *cli.Command {
	return printingPath(&cli.Command{Name: "headers", Usage: "print the folder that holds goffload/opencl.h and goffload/runtime.h"}, driver.Headers)
}

func libraryCommand() *cli.Command {
	return printingPath(&cli.Command{Name: "library", Usage: "print the path of a shared library with MLIR's and Polly's runtime"}, driver.Library)
}

func libcudaCommand() *cli.Command {
	return printingPath(&cli.Command{Name: "libcuda", Usage: "print a folder whose libcuda.so.1 is the CPU device"}, driver.Libcuda)
}

func printingPath(command *cli.Command, install func(context.Context, driver.Invocation) (string, error)) *cli.Command {
	return withClangOptions(command, func(c *cli.Context, inv driver.Invocation) error {
		path, err := install(c.Context, inv)
		if err == nil {
			_, err = fmt.Fprintln(c.App.Writer, path)
		}
		return err
	})
}
