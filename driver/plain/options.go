package plain

import (
	"bytes"
	"path"
	"slices"
)

// A test in package cmdline holds these lists against its tables.
var (
	flags = []string{
		"-c", "-w", "-MD", "-MMD", "-MP", "-pthread", "-pipe", "-pedantic", "-pedantic-errors",
		"--start-no-unused-arguments", "--end-no-unused-arguments",
	}
	withValue = []string{"-o", "-MT", "-MF", "-MQ", "-D", "-U", "-I", "-L", "-isystem", "-idirafter", "-iquote", "-include"}
	prefixes  = []string{"-D", "-U", "-I", "-isystem", "-idirafter", "-L", "-O", "-std=", "-W", "-f", "-m", "-g", "--sysroot=", "--target="}
	// These begin like those. They name a device, are nvcc's, or take the next word.
	exceptions = []string{
		"-fopenmp-targets",
		"-fatbin", "-fdevice-", "-fmad", "-force", "-forward-", "-ftz", "-gen", "-maxrregcount", "-Ofc",
		"-Wdefault-stream", "-Wext-lambda", "-Wmissing-launch", "-Wno-deprecated-gpu",
		"-fdebug-compilation-dir", "-fexperimental-", "-filelist", "-fmodule", "-fnew-alignment", "-framework", "-ftrapv-",
		"-isystem-", "-meabi", "-mllvm", "-mmlir", "-module-", "-mthread-", "-multiply_",
	}
	nvccsErrors = []string{"all-warnings", "cross-execution", "-launch", "launch-", "ext-lambda"}
	extensions  = []string{".c", ".cc", ".cpp", ".cxx"}
)

// Sources returns those of a command that surely has nothing to offload or link, and none for any other.
func Sources(args []string) (sources []string) {
	compiles := false
	for i := 0; i < len(args); i++ {
		switch word := args[i]; {
		case slices.Contains(withValue, word):
			i++
		case slices.Contains(flags, word) || isEverydayOption(word):
			compiles = compiles || word == "-c"
		case word != "" && word[0] != '-' && slices.Contains(extensions, path.Ext(word)):
			sources = append(sources, word)
		default:
			return nil
		}
	}
	isResponseFile := func(word string) bool { return word != "" && word[0] == '@' }
	if !compiles || slices.ContainsFunc(args, isResponseFile) {
		return nil
	}
	return sources
}

func isEverydayOption(word string) bool {
	begins := func(prefix string) bool { return bytes.HasPrefix([]byte(word), []byte(prefix)) }
	has := func(part string) bool { return bytes.Contains([]byte(word), []byte(part)) }
	if begins("-Werror") && slices.ContainsFunc(nvccsErrors, has) {
		return false
	}
	return slices.ContainsFunc(prefixes, begins) && !slices.ContainsFunc(exceptions, begins)
}
