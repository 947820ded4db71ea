package cache

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/shlex"

	"goffload/driver/internal/job"
)

// quickLink is the longest link that gains from it, and that can afford to fail twice.
const quickLink = time.Second

// linkDirectly remembers the command that clang gives the linker, and the next time runs that.
// Clang takes as long to start as a small program takes to link.
func (c *Cache) linkDirectly(run job.Executor) job.Executor {
	const scratchMark = "\x00"
	return func(ctx context.Context, j *job.Job) job.Result {
		if !j.OnlyLinks {
			return run(ctx, j)
		}
		question, scratch := withResponses(j.Argv), filepath.Base(c.Scratch)
		if command := []string{}; c.recall("link", question, &command) {
			direct := *j
			direct.Argv = replaceInAll(command, scratchMark, scratch)
			if result := run(ctx, &direct); result.Succeeded() || ctx.Err() != nil {
				return result
			}
			return run(ctx, j) // for clang's account of the failure
		}

		logged, started := *j, time.Now()
		log := filepath.Join(c.Scratch, j.Title()+".commands")
		logged.Env = []string{"CC_PRINT_OPTIONS=1", "CC_PRINT_OPTIONS_FILE=" + log}
		result := run(ctx, &logged)
		if command := onlyCommand(log); command != nil && result.Succeeded() && len(result.Stderr) == 0 && time.Since(started) < quickLink {
			watched := slices.Concat(withParents(c.foundByClang(command[1:], question)), command[:1], programDirs(j.Argv[0]))
			c.remember("link", question, replaceInAll(command, scratch, scratchMark), watched, started)
		}
		return result
	}
}

// withResponses adds the text of the response files that other jobs have written.
func withResponses(argv []string) []string {
	all := slices.Clone(argv)
	for _, word := range argv {
		if path, ok := strings.CutPrefix(word, "@"); ok {
			text, _ := os.ReadFile(path) // clang reports it
			all = append(all, string(text))
		}
	}
	return all
}

func replaceInAll(words []string, old, with string) (replaced []string) {
	for _, word := range words {
		replaced = append(replaced, strings.ReplaceAll(word, old, with))
	}
	return replaced
}

// onlyCommand reads clang's log, and returns nil unless that has one command.
func onlyCommand(log string) []string {
	text, _ := os.ReadFile(log) // none if clang ran nothing
	line, found := strings.CutPrefix(string(text), "[Logging clang options]\n")
	if !found || strings.Count(line, "\n") != 1 || !utf8.ValidString(line) {
		return nil
	}
	command, _ := shlex.Split(line)
	return command
}

// programDirs are where clang looks for a linker.
func programDirs(clang string) []string {
	installed, _ := filepath.EvalSymlinks(clang) // it has just run
	return append(filepath.SplitList(os.Getenv("PATH")+":"+os.Getenv("COMPILER_PATH")), filepath.Dir(clang), filepath.Dir(installed))
}

// foundByClang returns the files and folders in a command that clang was not given.
func (c *Cache) foundByClang(command, given []string) (paths []string) {
	isGiven := map[string]bool{}
	for _, word := range given {
		isGiven[word] = true
	}
	for _, word := range command {
		if path := strings.TrimPrefix(word, "-L"); !isGiven[word] && !isGiven[path] && filepath.IsAbs(path) && !c.isTemporary(path) && !strings.HasPrefix(path, c.Root) {
			paths = append(paths, path)
		}
	}
	return paths
}
