package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"goffload/bundler"
	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/job"
	"goffload/internal/lazy"
	"goffload/internal/target"
)

// An ABI is one that a program needs a runtime for, and the ways to get it.
type ABI struct {
	Language target.Language
	Ours     []string // arguments; nil if goffload's is not to be linked
	// Static and Shared are the vendor's library, as far as it can be used.
	Static, Shared string
	Beside         []string // arguments that go with the vendor's
	// Prefer is "static" or "shared" if the user has named one.
	Prefer string
	// NoVendor says why there is neither, and what to do about it.
	NoVendor string
	// Toolkit is the major version of CUDA in Ours and in the vendor's. Exports has our object for each.
	Toolkit int
	Exports map[int]string
}

var vendors = map[target.Language]struct {
	name      string
	functions func() *regexp.Regexp
}{
	target.CUDA:   {"NVIDIA's", lazy.Regexp(`^(__)?cuda[A-Z]`)},
	target.OpenMP: {"LLVM's", lazy.Regexp(`^(__tgt_|__kmpc_push_target|omp_target_|omp_get_mapped_ptr|omp_get_interop_|ompx_dump_|llvm_omp_target_(alloc|free|lock|unlock|dynamic))`)},
}

// ChooseRuntimes takes the files of a link, goffload's runtime among them. For each ABI
// it chooses that runtime, unless the program needs what only the vendor's has. It writes
// two response files, for the start of the link's arguments and for their end.
type ChooseRuntimes struct {
	ABIs       []ABI
	Companions []string          // arguments for the libraries that go with either of CUDA's runtimes
	Sources    map[string]string // names the inputs that this command compiles
	Library    bool              // the link makes a shared library
	// Trial is the link, short of its runtimes and output. It runs if a member of an
	// archive decides the choice, to see whether the program has that member.
	Trial []string
}

func (s ChooseRuntimes) String() string { return fmt.Sprintf("%+v", s.ABIs) }

// A usage is what a link's files want of an ABI.
type usage struct {
	defined map[string]bool
	// certain and possible name a file that needs each symbol: an object or a library, and a member.
	certain, possible map[string]string
	inLibrary         bool // a shared library calls or has a runtime
	toolkits          toolkitUse
}

func (s ChooseRuntimes) Run(ctx context.Context, sh *job.Shell, inputs, outputs []string) error {
	var first, last []string
	usages := s.survey(inputs)
	for i, abi := range s.ABIs {
		u, vendor := usages[i], abi.Ours == nil
		if !vendor {
			lacking, err := s.lacking(ctx, sh, u)
			if err == nil && len(lacking) > 0 {
				vendor, err = abi.fallBack(sh, lacking)
			}
			if err != nil {
				return err
			}
		}
		if abi.Language == target.CUDA {
			if err := abi.matchToolkit(&u.toolkits, vendor); err != nil {
				return err
			}
		}
		// With a copy in each library, the process would have several runtimes.
		shares := u.inLibrary || s.Library && (abi.Ours != nil || abi.Prefer != "static")
		switch {
		case !vendor:
			last = append(last, abi.Ours...)
		case abi.Shared != "" && (abi.Static == "" || abi.Prefer == "shared" || shares):
			// It comes first, so that it also serves the libraries which hold goffload's.
			first = append(first, "-Wl,--push-state,--no-as-needed", abi.Shared, "-Wl,--pop-state", "-Xlinker", "-rpath", "-Xlinker", filepath.Dir(abi.Shared))
			last = append(last, abi.Beside...)
		default:
			last = slices.Concat(last, abi.Beside, []string{abi.Static, "-ldl", "-lrt", "-lpthread"})
		}
	}
	return errors.Join(write(outputs[0], cmdline.Join(first)), write(outputs[1], cmdline.Join(once(append(last, s.Companions...)))))
}

// matchToolkit gives Ours the exports for the headers that the objects were compiled with.
func (abi *ABI) matchToolkit(use *toolkitUse, vendor bool) error {
	if vendor {
		return use.checkVendor(abi.Toolkit)
	}
	major, err := use.version(abi.Toolkit)
	if exports, known := abi.Exports[major]; known {
		abi.Ours = slices.Clone(abi.Ours)
		abi.Ours[slices.Index(abi.Ours, abi.Exports[abi.Toolkit])] = exports
	}
	return err
}

// once leaves out the repeats of an object, which ABIs may share.
func once(words []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(words, func(word string) (repeat bool) {
		repeat, seen[word] = seen[word] && strings.HasSuffix(word, ".o"), true
		return repeat
	})
}

// survey leaves a file that it cannot read for the linker to judge.
func (s ChooseRuntimes) survey(files []string) []usage {
	usages := make([]usage, len(s.ABIs))
	for i := range usages {
		usages[i] = usage{defined: map[string]bool{}, certain: map[string]string{}, possible: map[string]string{}}
		usages[i].toolkits = toolkitUse{map[int]bool{}, map[int]string{}}
	}
	for _, path := range files {
		_ = bundler.Walk(path, func(o bundler.Object) error {
			symbols, err := o.Symbols()
			for i, abi := range s.ABIs {
				name := o.Name(cmp.Or(s.Sources[path], path))
				if usages[i].add(o, name, symbols, vendors[abi.Language].functions()); abi.Language == target.CUDA {
					usages[i].toolkits.add(o, name, symbols)
				}
			}
			return err
		})
	}
	return usages
}

func (u *usage) add(o bundler.Object, name string, symbols []bundler.Symbol, functions *regexp.Regexp) {
	for _, symbol := range symbols {
		fromDeviceLink := strings.HasPrefix(symbol.Name, bundler.NVCCLinkPrefix)
		if fromDeviceLink || strings.HasPrefix(symbol.Name, "_Z") || !functions.MatchString(symbol.Name) {
			continue
		}
		switch u.inLibrary = u.inLibrary || o.Linked(); {
		case symbol.Defined:
			u.defined[symbol.Name] = true
		case symbol.Weak:
		case o.Member == "":
			u.certain[symbol.Name] = name
		default:
			u.possible[symbol.Name] = name
		}
	}
}

// lacking returns the functions that the program would lack with goffload's runtime, and a file that calls each.
func (s ChooseRuntimes) lacking(ctx context.Context, sh *job.Shell, u usage) (map[string]string, error) {
	for _, needs := range []map[string]string{u.certain, u.possible} {
		maps.DeleteFunc(needs, func(name, _ string) bool { return u.defined[name] })
	}
	if len(u.certain) > 0 || len(u.possible) == 0 {
		return u.certain, nil
	}
	var ours []string
	for _, abi := range s.ABIs {
		ours = append(ours, abi.Ours...)
	}
	argv := slices.Concat(s.Trial, once(ours), []string{"-o", filepath.Join(sh.Scratch, "needs")})
	for name := range u.possible {
		argv = append(argv, "-Wl,--trace-symbol="+name)
	}
	trial := job.Shell{Scratch: sh.Scratch}
	if err := trial.Run(ctx, "", []string{"LC_ALL=C"}, argv); err != nil {
		sh.Stderr.Write(trial.Stderr.Bytes())
		return nil, err
	}
	trace := trial.Stdout.String() + trial.Stderr.String()
	for name, member := range u.possible {
		if strings.Contains(trace, "reference to "+name+"\n") && !strings.Contains(trace, "definition of "+name+"\n") {
			u.certain[name] = member
		}
	}
	return u.certain, nil
}

// fallBack reports whether the vendor's runtime has any of the functions. The linker
// reports those that are nobody's.
func (abi ABI) fallBack(sh *job.Shell, lacking map[string]string) (bool, error) {
	names := slices.Sorted(maps.Keys(lacking))
	describe := func() string {
		return fmt.Sprintf("%s calls %s, which goffload's runtime does not have", lacking[names[0]], names[0]) +
			map[bool]string{true: " (nor " + strings.Join(names[1:], ", ") + ")"}[len(names) > 1]
	}
	if abi.Static == "" && abi.Shared == "" {
		return false, fmt.Errorf("%s; %s", describe(), abi.NoVendor)
	}
	has := map[string]bool{}
	err := bundler.Walk(cmp.Or(abi.Shared, abi.Static), func(o bundler.Object) error {
		symbols, err := o.Symbols()
		for _, symbol := range symbols {
			has[symbol.Name] = has[symbol.Name] || symbol.Defined
		}
		return err
	})
	if names = slices.DeleteFunc(names, func(name string) bool { return !has[name] }); len(names) == 0 {
		return false, err
	}
	consequence := map[target.Language]string{target.CUDA: ", so the program needs a GPU"}[abi.Language]
	fmt.Fprintf(&sh.Stderr, "goffload: warning: %s; linking %s instead%s [--goffload-runtime=vendor]\n", describe(), vendors[abi.Language].name, consequence)
	return true, nil
}
