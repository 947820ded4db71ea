package race

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"goffload/bundler/cpuimage"
	"goffload/runtime/internal/ranges"
)

func TestClocksAgreeWithMaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	clocks, models := []*Clock{nil}, []map[uint64]uint64{{}}
	keys := []uint64{0, 1, 2, 3, 1 << 63, 1<<63 | 1, 1<<64 - 1}
	for range 40 {
		keys = append(keys, random.Uint64()>>random.IntN(64))
	}
	for range 3000 {
		i, j := random.IntN(len(clocks)), random.IntN(len(clocks))
		key, time := keys[random.IntN(len(keys))], 1+random.Uint64N(9)
		c, model := clocks[i].Join(clocks[j]).with(key, time), maps.Clone(models[i])
		for k, v := range models[j] {
			model[k] = max(model[k], v)
		}
		model[key] = max(model[key], time)
		for _, k := range keys {
			if c.at(k) != model[k] {
				t.Fatalf("key %#x has %d, want %d", k, c.at(k), model[k])
			}
		}
		clocks, models = append(clocks, c), append(models, model)
	}
}

// oracle has a full vector clock for each thread, and remembers every access.
type oracle struct {
	clocks   [][]int
	flag     []int
	accesses []logged
	hasRace  bool
}

type logged struct {
	thread, time int
	bytes        ranges.Range
	writes       bool
}

func joined(a, b []int) []int {
	c := slices.Clone(a)
	for i := range b {
		c[i] = max(c[i], b[i])
	}
	return c
}

func (o *oracle) meet(threads []int) {
	all := make([]int, len(o.clocks))
	for _, t := range threads {
		all = joined(all, o.clocks[t])
	}
	for _, t := range threads {
		o.clocks[t] = slices.Clone(all)
		o.clocks[t][t]++
	}
}

func (o *oracle) races(thread int, bytes ranges.Range, writes bool) bool {
	return slices.ContainsFunc(o.accesses, func(a logged) bool {
		return (writes || a.writes) && a.bytes.Start < bytes.End && bytes.Start < a.bytes.End && a.time > o.clocks[thread][a.thread]
	})
}

var one = [3]uint32{1, 1, 1}

// Random programs have barriers, warps' meetings and a flag. All but perhaps their last access are ordered.
func TestRandomProgramsAgreeWithVectorClocks(t *testing.T) {
	const blocks, threads, flagAddress, programs = 2, 64, 1 << 20, 1500
	racy, missed := 0, 0
	for seed := range uint64(programs) {
		random := rand.New(rand.NewPCG(seed, 3))
		o := oracle{flag: make([]int, blocks*threads)}
		for i := range blocks * threads {
			o.clocks = append(o.clocks, make([]int, blocks*threads))
			o.clocks[i][i] = 1
		}
		events := []Event{{How: uint32(cpuimage.StartEvent)}, {X: 1, Thread: 1024, How: uint32(cpuimage.StartEvent)}}
		for step := 0; step < 60 && !o.hasRace; step++ {
			block, within := random.IntN(blocks), random.IntN(2)*32+random.IntN(3)
			thread, e := block*threads+within, Event{Thread: uint32(block*1024 + within)}
			var among []int
			switch random.IntN(8) {
			case 0:
				for i := range threads {
					among = append(among, block*threads+i)
				}
				e.How = uint32(cpuimage.PassEvent)
			case 1:
				lanes := []uint64{3, 6, 1<<32 - 1}[random.IntN(3)]
				for i := range 32 {
					if lanes>>i&1 != 0 {
						among = append(among, thread&^31+i)
					}
				}
				e.Thread, e.X, e.How = e.Thread&^31, lanes|lanes<<32, uint32(cpuimage.MeetEvent)
			case 2:
				o.clocks[thread] = joined(o.clocks[thread], o.flag)
				o.flag, among = o.clocks[thread], []int{thread}
				e.X, e.How = flagAddress, 2|cpuimage.Reads|cpuimage.Writes|cpuimage.Acquires|cpuimage.Releases|cpuimage.DeviceScope*cpuimage.Strength
			default:
				size, writes := random.UintN(4), random.IntN(2) == 0
				bytes := ranges.Of(uintptr(4096+random.UintN(16)>>size<<size), 1<<size)
				if o.hasRace = o.races(thread, bytes, writes); o.hasRace && (step < 40 || seed%2 == 0) {
					o.hasRace = false
					continue
				}
				o.accesses = append(o.accesses, logged{thread, o.clocks[thread][thread], bytes, writes})
				e.X, e.Y, e.How = uint64(bytes.Start), 1, uint32(size)|map[bool]uint32{false: cpuimage.Reads, true: cpuimage.Writes}[writes]
			}
			o.meet(among)
			events = append(events, e)
		}
		var d Detector
		launch := d.Begin((&Stream{ID: 1}).Next(nil), nil, [3]uint32{blocks, 1, 1}, one, threads)
		d.Run(launch, events)
		switch found := len(d.End(launch)) > 0; {
		case found && !o.hasRace:
			t.Fatalf("seed %d has a false alarm", seed)
		case o.hasRace:
			if racy++; !found {
				missed++
			}
		}
	}
	// A word forgets some of its accesses if more than four matter at once.
	if racy < programs/3 || missed > racy/50 {
		t.Errorf("missed %d of %d races", missed, racy)
	}
}

func TestCopiesRaceUnlessAClockOrdersThem(t *testing.T) {
	var d Detector
	first, second := &Stream{ID: 1}, &Stream{ID: 2}
	touch := func(p Position, start uintptr, writes bool) int {
		o := d.Begin(p, nil, one, one, 0)
		d.Touch(o, ranges.Of(start, 16), writes)
		return len(d.End(o))
	}
	got := []int{
		touch(first.Next(nil), 100, true), touch(first.Next(nil), 200, false), touch(second.Next(nil), 200, false), touch(second.Next(nil), 116, true),
		touch(second.Next(nil), 115, false), touch(second.Next(first.Clock), 100, true), touch(first.Next(nil), 100, false),
	}
	if want := []int{0, 0, 0, 0, 1, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v races, want %v", got, want)
	}
}

func TestBlocksOfAClusterHaveConsecutiveNumbers(t *testing.T) {
	o := Operation{grid: [3]uint32{4, 6, 2}, cluster: [3]uint32{2, 3, 1}, first: 7}
	for n := o.first; n < o.first+48; n++ {
		at, leader := o.coordinates(n), o.coordinates(n-(n-o.first)%6)
		if o.numberOf(at) != n || at[0]/2 != leader[0]/2 || at[1]/3 != leader[1]/3 || at[2] != leader[2] {
			t.Errorf("block %d is at %v, and its cluster at %v", n, at, leader)
		}
	}
}
