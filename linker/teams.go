package linker

import (
	"bytes"
	"debug/elf"
	"slices"
	"strings"
	"sync"

	"goffload/bundler"
	"goffload/internal/lazy"
)

// On the CPU device, a teams construct runs fastest with as many threads as there are cores. That is right for a loop, but code in
// the style of a GPU's kernel counts on the numbers in its clauses. What a construct may call tells the two apart.
// csrc/cpu/teams.c has the ways to run one.

// A use is a set of things that code may do.
type use uint8

const (
	asksTeam use = 1 << iota
	asksThread
	sharesLoop
	forks
	needsThreads // it may block, or use a part of libomp that knows nothing of fibers
)

const (
	forkTeams = "__kmpc_fork_teams"
	waitMark  = "goffload_may_wait"
)

// wrapped are the routines that teams.c stands in front of.
var wrapped = []struct {
	names string
	use
}{
	{"omp_get_team_num omp_get_num_teams", asksTeam},
	{"omp_get_thread_num omp_get_num_threads omp_get_thread_limit", asksThread},
	{"__kmpc_for_static_init_4 __kmpc_for_static_init_4u __kmpc_for_static_init_8 __kmpc_for_static_init_8u", sharesLoop},
	{"__kmpc_fork_call", forks},
	{forkTeams + " __kmpc_push_num_teams __kmpc_push_num_threads __kmpc_barrier", 0},
	{"__kmpc_master __kmpc_end_master __kmpc_single __kmpc_end_single", 0},
	{"__kmpc_reduce __kmpc_end_reduce __kmpc_reduce_nowait __kmpc_end_reduce_nowait", 0},
}

// safeForFibers are the other routines of libomp's that a fiber may call. No barrier lies inside a critical section.
const safeForFibers = `__kmpc_global_thread_num __kmpc_for_static_fini __kmpc_critical __kmpc_critical_with_hint
	__kmpc_end_critical __kmpc_alloc __kmpc_aligned_alloc __kmpc_free omp_alloc omp_free omp_get_wtime omp_get_num_procs
	omp_is_initial_device omp_get_device_num omp_get_max_threads omp_set_num_threads`

var listedUses = sync.OnceValue(func() map[string]use {
	uses := map[string]use{}
	for name := range strings.FieldsSeq(safeForFibers) {
		uses[name] = 0
	}
	for _, row := range wrapped {
		for name := range strings.FieldsSeq(row.names) {
			uses[name] = row.use
		}
	}
	return uses
})

var knowsThreads = lazy.Regexp(`^(__kmpc|kmp|omp|pthread|sem|__[atm]san)_|^` + waitMark)

func useOf(routine string) use {
	u, isListed := listedUses()[routine]
	if !isListed && knowsThreads().MatchString(routine) {
		return needsThreads
	}
	return u
}

// fork returns the function that starts a teams construct with that use, or nothing if the numbers make no difference to it.
func (u use) fork() string {
	isLoop, hasThreads := u&sharesLoop != 0, u&forks != 0
	countsThreads := u&asksThread != 0 || hasThreads && !isLoop
	switch {
	case countsThreads && hasThreads && u&needsThreads != 0:
		return "goffload_fork_exact_threads"
	case countsThreads:
		return "goffload_fork_fibers"
	case u&asksTeam != 0 || !isLoop:
		return "goffload_fork_exact_teams"
	}
	return ""
}

// CPUDeviceLinkFlags go with CPUDeviceSupport.
func CPUDeviceLinkFlags() []string {
	flag := "-Wl"
	for _, row := range wrapped {
		for name := range strings.FieldsSeq(row.names) {
			flag += ",--wrap=" + name
		}
	}
	return []string{flag}
}

// A place is a section of one of a link's objects.
type place struct{ object, section int }

// ChooseForks takes the objects of a CPU image, and returns them with each teams construct started in the way that it needs.
// It goes by sections, so it can tell apart only functions that have their own.
func ChooseForks(objects [][]byte) ([][]byte, error) {
	sections := make([][]bundler.References, len(objects))
	for i, object := range objects {
		if !bytes.HasPrefix(object, []byte(elf.ELFMAG)) { // bitcode, from clang's -foffload-lto
			continue
		}
		var err error
		if sections[i], err = bundler.SectionReferences(object); err != nil {
			return nil, err
		}
	}
	uses, edited := usesOf(sections), slices.Clone(objects)
	for i := range objects {
		chosen := map[int]string{}
		for n, s := range sections[i] {
			if fork := uses[place{i, n}].fork(); fork != "" && slices.Contains(s.Symbols, forkTeams) {
				chosen[n] = fork
			}
		}
		if len(chosen) == 0 {
			continue
		}
		var err error
		if edited[i], err = bundler.Redirect(objects[i], forkTeams, chosen); err != nil {
			return nil, err
		}
	}
	return edited, nil
}

// usesOf returns what each section may do, by itself or through those that it refers to.
func usesOf(objects [][]bundler.References) map[place]use {
	definers := map[string]place{} // of several, all are copies of one
	for i, sections := range objects {
		for n, s := range sections {
			for _, name := range s.Defines {
				definers[name] = place{i, n}
			}
		}
	}
	uses, users := map[place]use{}, map[place][]place{}
	var changed []place
	for i, sections := range objects {
		for n, s := range sections {
			at := place{i, n}
			for _, section := range s.Sections {
				users[place{i, section}] = append(users[place{i, section}], at)
			}
			for _, name := range s.Symbols {
				if definer, isDefined := definers[name]; isDefined {
					users[definer] = append(users[definer], at)
				} else {
					uses[at] |= useOf(name)
				}
			}
			changed = append(changed, at)
		}
	}
	for ; len(changed) > 0; changed = changed[1:] {
		for _, user := range users[changed[0]] {
			if more := uses[user] | uses[changed[0]]; more != uses[user] {
				uses[user], changed = more, append(changed, user)
			}
		}
	}
	return uses
}

// MarkWaits takes the CPU device's textual IR. An atomic read may be that of a thread which waits for another, as no fiber can.
// It leaves no trace in an object, so this gives each a relocation that does nothing.
func MarkWaits(module []byte) []byte {
	const load = " = load atomic "
	const mark = ".weak " + waitMark + "; .hidden " + waitMark + "; .reloc ., R_X86_64_NONE, " + waitMark
	if !bytes.Contains(module, []byte(load)) {
		return module
	}
	return editLines(module, func(line string) string {
		if isGuard := strings.Contains(line, " @_ZGV"); isGuard || !strings.HasPrefix(line, "  %") || !strings.Contains(line, load) {
			return line
		}
		return line + `  call void asm sideeffect "` + mark + `", ""()` + "\n"
	})
}
