package command

import (
	"strings"

	"github.com/urfave/cli/v2"

	"goffload/driver"
)

const description = `goffload takes clang's arguments, and goffload++ those of clang++. Both take
nvcc's too. With nothing to offload they become clang. Otherwise, these matter most:

  --offload-arch=LIST       cpu, sm_NN, gfxNNN, spirv64, native; CUDA's default is PTX and cpu
  --cuda-path=DIR|builtin   a CUDA toolkit, or goffload's own headers
  --goffload-cuda-path=DIR  the same, without making a command offload
  --goffload-clang=PATH     the clang to wrap, version 19 to 22 (or GOFFLOAD_CLANG)
  --goffload-jobs=N         how many jobs run at once
  --goffload-launcher=CMD   run CUDA's passes through distcc, or the like
  --goffload-runtime=go|vendor
                            goffload's runtime, or NVIDIA's and LLVM's
  --goffload-host-macros=all|portable
                            whether GPU passes see __SSE2__, __AVX2__ and the like
  --goffload-math=auto|libclc|none
                            the library of device math
  --goffload-layout-check=on|off
                            warn of types that the host and a device lay out differently
  --goffload-cl-check=on|off
                            off embeds a .cl file that is only complete at run time
  --goffload-cl-root=DIR    name a .cl file's symbols after its path from there
  -###                      print the plan and run nothing

GOFFLOAD_CACHE=DIR|off places the cache, and GOFFLOAD_CACHE_SIZE=SIZE limits it.
GOFFLOAD_REMOTE_STORAGE=URL shares it through a server, and GOFFLOAD_CACHE_EXPLAIN=1 says why a job runs.
A built program reads GOFFLOAD_DEVICE=cpu|cuda, GOFFLOAD_CPU_DEVICES=N, GOFFLOAD_CPU_LEVEL=N and GOFFLOAD_TRACE=1.`

func newApp() *cli.App {
	return &cli.App{
		Name:        "goffload",
		Usage:       "compile CUDA, OpenMP target and OpenCL programs for a GPU or the CPU",
		UsageText:   "goffload [clang's options] FILE...\ngoffload COMMAND [options]",
		Description: description,
		HideVersion: true,
		// A file's name may have a comma.
		DisableSliceFlagSeparator: true,
		Commands: []*cli.Command{
			cacheCommand(), checkCommand(), doctorCommand(), headersCommand(), inspectCommand(), libcudaCommand(), libraryCommand(),
			macrosCommand(), toolchainCommand(), toolkitCommand(), lowerCommand(),
		},
		// Main prints errors and exits.
		ExitErrHandler: func(*cli.Context, error) {},
	}
}

// isSubcommand is asked before the library sees the arguments, since it would
// swallow or reject those of a compiler.
func isSubcommand(first string) bool {
	return first == "help" || !strings.HasPrefix(first, "-") && newApp().Command(first) != nil
}

// withClangOptions completes a subcommand whose arguments the driver reads.
func withClangOptions(command *cli.Command, action func(*cli.Context, driver.Invocation) error) *cli.Command {
	command.SkipFlagParsing, command.HideHelp = true, true
	command.Action = func(c *cli.Context) error {
		if first := c.Args().First(); first == "--help" || first == "-h" {
			return cli.ShowCommandHelp(c.Lineage()[1], command.Name)
		}
		return action(c, invocation(c.Args().Slice()))
	}
	return command
}

// lowerCommand is run by programs, whose runtime may be of any earlier release.
func lowerCommand() *cli.Command {
	command := &cli.Command{Name: "lower", Usage: "read PTX, and print a fatbinary with its CPU image", Hidden: true}
	return withClangOptions(command, func(c *cli.Context, inv driver.Invocation) error { return driver.Lower(c.Context, inv) })
}
