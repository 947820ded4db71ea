// Package race finds the accesses of kernels and copies that nothing orders, by happens-before under PTX's memory model.
//
// It reads a trace, in the order in which things ran. Each word of memory remembers four accesses. Each block counts its
// synchronizations, and stamps accesses with that time, so a barrier costs the same for any number of threads.
// Only what passes through fences and flags needs vector clocks.
package race

import (
	"math"
	"slices"
	"sort"

	"goffload/runtime/internal/ranges"
)

// A Stream is work that runs in order. It is ready for use once it has an ID of its own.
type Stream struct {
	ID    uint64
	Clock *Clock // all that its next operation comes after
	count uint64
	// The operations whose blocks are numbered below horizon come before all that it has still to run.
	horizon, era uint32
}

const streamKeys = 1 << 63

// A Position is that of one operation in a stream.
type Position struct {
	Stream *Stream
	Clock  *Clock // which includes it
	count  uint64
	// FollowsAll is for an order that no clock knows of.
	FollowsAll bool
}

// Next adds one that also comes after a clock.
func (s *Stream) Next(after *Clock) Position {
	s.count++
	s.Clock = s.Clock.Join(after).with(streamKeys|s.ID, s.count)
	return Position{Stream: s, Clock: s.Clock, count: s.count}
}

func (c *Clock) knows(p *Position) bool { return c.at(streamKeys|p.Stream.ID) >= p.count }

// An Operation is a launch, or else a copy or the like, which touches whole ranges.
type Operation struct {
	Position
	Label any
	Races []*Race

	grid, cluster [3]uint32
	threads       uint32 // in a block
	first, end    uint32 // its blocks' numbers
	horizon       uint32
	blocks        []*block
	races         map[raceKey]*Race
	touches       []touch
	rivals        []*Operation // that have touches, and do not come before it
}

type touch struct {
	ranges.Range
	writes bool
}

func (o *Operation) follows(other *Operation) bool {
	return o.FollowsAll || o.Clock.knows(&other.Position)
}

// A Detector is for one thread at a time.
type Detector struct {
	// UniformWrites has it report two writes of one value.
	UniformWrites bool

	history []*Operation // in the order of their blocks' numbers
	running []*Operation
	next    uint32
	era     uint32

	memory
	sites
	flags map[uint64]*flag
}

// remembered is the number of operations. An older one is taken to come before all.
const remembered = 1 << 14

// Begin takes sizes of ones for what is no launch.
func (d *Detector) Begin(p Position, label any, grid, cluster [3]uint32, threads uint32) *Operation {
	blocks := uint32(min(uint64(grid[0])*uint64(grid[1])*uint64(grid[2]), math.MaxInt32))
	if d.next == 0 || d.next > math.MaxUint32-blocks {
		*d = Detector{UniformWrites: d.UniformWrites, running: d.running, next: 1, era: d.era + 1, sites: d.sites}
	}
	o := &Operation{Position: p, Label: label, grid: grid, cluster: cluster, threads: threads, first: d.next, end: d.next + blocks}
	if p.Stream.era != d.era {
		p.Stream.horizon, p.Stream.era = 0, d.era
	}
	o.horizon = o.first
	for _, earlier := range d.history[d.search(p.Stream.horizon):] {
		if o.follows(earlier) {
			continue
		}
		if o.horizon = min(o.horizon, earlier.first); earlier.touches != nil {
			o.rivals = append(o.rivals, earlier)
		}
	}
	if o.horizon == o.first {
		d.flags = nil
	}
	p.Stream.horizon, d.next = o.horizon, o.end
	d.history, d.running = append(d.history[max(len(d.history)-remembered, 0):], o), append(d.running, o)
	return o
}

// search returns where the operation of a block is, or would be.
func (d *Detector) search(block uint32) int {
	return sort.Search(len(d.history), func(i int) bool { return d.history[i].end > block })
}

// operationOf returns nil for one that is forgotten.
func (d *Detector) operationOf(block uint32) *Operation {
	if i := d.search(block); i < len(d.history) && d.history[i].first <= block {
		return d.history[i]
	}
	return nil
}

// End returns an operation's races.
func (d *Detector) End(o *Operation) []*Race {
	d.running = slices.DeleteFunc(d.running, func(other *Operation) bool { return other == o })
	races := o.Races
	o.blocks, o.races, o.Races, o.rivals = nil, nil, nil, nil
	return races
}

// Touch says that an operation reads or writes all of a range. The words keep no note of that, since a copy may be large.
func (d *Detector) Touch(o *Operation, r ranges.Range, writes bool) {
	own := Access{Operation: o, Writes: writes}
	if o.horizon < o.first {
		for address, s := range d.slotsIn(r) {
			if s.block < o.horizon || !writes && !s.writes() {
				continue
			}
			if other := d.operationOf(s.block); other != nil && !o.follows(other) {
				o.found(raceKey{rival: other.first, earlier: s.site()}, func() Race { return Race{d.describe(other, s), own, address, OtherStream, 0} })
			}
		}
		for _, rival := range o.rivals {
			o.checkRival(rival, touch{r, writes}, 0, func() Access { return own })
		}
	}
	if o.touches == nil {
		for _, other := range d.running {
			if other != o && !o.follows(other) {
				other.rivals = append(other.rivals, o)
			}
		}
	}
	// Rows are kept one by one while they are few. A copy with more is compared only with what ran before it.
	const mostRows = 64
	if len(o.touches) < mostRows {
		o.touches = append(o.touches, touch{r, writes})
	}
}

func (o *Operation) checkRival(rival *Operation, own touch, site uint32, describe func() Access) {
	for _, t := range rival.touches {
		if (own.writes || t.writes) && own.Start < t.End && t.Start < own.End {
			o.found(raceKey{rival: rival.first, later: site}, func() Race {
				return Race{Access{Operation: rival, Writes: t.writes}, describe(), uint64(max(own.Start, t.Start)), OtherStream, 0}
			})
		}
	}
}

// An Access is one side of a race. For what is no launch it has only the first two fields.
type Access struct {
	*Operation
	Writes bool
	Size   uint32
	Scope  uint32
	Shared bool
	Block  [3]uint32
	Thread uint32
	Place  uint64
}

// A Cause is what is likely to be wrong.
type Cause int

const (
	OtherLane Cause = iota
	OtherWarp
	OtherBlock
	OtherStream
	NarrowScope // of an atomic
	NoAcquire   // the later thread has read a flag that would order them, and has no fence after that
)

// A Race is the first of those between two instructions.
type Race struct {
	Earlier, Later Access
	Address        uint64
	Cause          Cause
	Count          uint64
}

type raceKey struct{ rival, earlier, later uint32 }

func (o *Operation) found(key raceKey, describe func() Race) {
	const most = 256
	r := o.races[key]
	if r == nil {
		if len(o.Races) == most {
			return
		}
		if r = new(describe()); o.races == nil {
			o.races = map[raceKey]*Race{}
		}
		o.races[key], o.Races = r, append(o.Races, r)
	}
	r.Count++
}
