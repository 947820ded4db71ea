package race

import (
	"math/bits"

	"goffload/bundler/cpuimage"
	"goffload/runtime/internal/ranges"
)

const scopes = cpuimage.DeviceScope + 1

// knowledge is what a thread has learnt, other than from its own block's barriers.
type knowledge struct {
	known *Clock
	// By scope: what it will know after a fence, from the flags that it has read; and what its last fence lets a flag carry.
	pending, released [scopes]*Clock
}

func (k *knowledge) join(other *knowledge) {
	k.known = k.known.Join(other.known)
	for scope := range k.pending {
		k.pending[scope], k.released[scope] = k.pending[scope].Join(other.pending[scope]), k.released[scope].Join(other.released[scope])
	}
}

const clusterBarrier = 16

type block struct {
	*Operation
	number  uint32
	domains [scopes]uint32 // the first block of each scope that it is in
	living  int
	leader  *block // the first of its cluster

	// Its threads' accesses from before a floor happen before all that the block, or the warp, does from now on.
	now, floor uint32
	warpFloors [32]uint32

	all      knowledge             // of every thread
	own      map[uint32]*knowledge // of some
	barriers [clusterBarrier + 1]knowledge
}

func (o *Operation) clusterSize() uint32 { return o.cluster[0] * o.cluster[1] * o.cluster[2] }

func (b *block) isInCluster(other uint32) bool {
	return other-b.domains[cpuimage.ClusterScope] < b.clusterSize()
}

// numberOf keeps the blocks of a cluster together.
func (o *Operation) numberOf(at [3]uint32) uint32 {
	var cluster, rank uint32
	for i := 2; i >= 0; i-- {
		cluster, rank = cluster*(o.grid[i]/o.cluster[i])+at[i]/o.cluster[i], rank*o.cluster[i]+at[i]%o.cluster[i]
	}
	return o.first + cluster*o.clusterSize() + rank
}

func (o *Operation) coordinates(number uint32) (at [3]uint32) {
	cluster, rank := (number-o.first)/o.clusterSize(), (number-o.first)%o.clusterSize()
	for i, size := range o.cluster {
		at[i] = cluster%(o.grid[i]/size)*size + rank%size
		cluster, rank = cluster/(o.grid[i]/size), rank/size
	}
	return at
}

// A clock has a key for each thread of a block, for each warp, and for the whole. Its time there is a floor.
const warpKeys, wholeKey = 1024, 1024 + 32

func key(block, within uint32) uint64 { return uint64(block)<<11 | uint64(within) }

func (c *Clock) covers(s slot) bool {
	time := uint64(s.time())
	return c != nil && (time < c.at(key(s.block, wholeKey)) || time < c.at(key(s.block, s.thread())) || time < c.at(key(s.block, warpKeys+s.thread()/32)))
}

var nothing knowledge

// of is for reading.
func (b *block) of(thread uint32) *knowledge {
	if len(b.own) > 0 {
		if k := b.own[thread]; k != nil {
			return k
		}
	}
	return &nothing
}

func (b *block) edit(thread uint32) *knowledge {
	if b.own[thread] == nil {
		b.own[thread] = new(knowledge)
	}
	return b.own[thread]
}

// tick returns a floor for all that has happened.
func (b *block) tick() uint32 {
	b.now = min(b.now+1, lastTime)
	return b.now
}

// shared returns what all its threads know.
func (b *block) shared() *Clock {
	return b.all.known.Join(b.Clock).with(key(b.number, wholeKey), uint64(b.floor))
}

// past returns all that happens before a thread's next step.
func (b *block) past(thread uint32) *Clock {
	c := b.of(thread).known.Join(b.shared())
	if floor := b.warpFloors[thread/32]; floor > b.floor {
		c = c.with(key(b.number, warpKeys+thread/32), uint64(floor))
	}
	return c.with(key(b.number, thread), uint64(b.tick()))
}

func (b *block) hasPending(s slot, thread uint32) bool {
	for scope := range scopes {
		if b.all.pending[scope].covers(s) || b.of(thread).pending[scope].covers(s) {
			return true
		}
	}
	return false
}

func (d *Detector) synchronize(o *Operation, e *Event) {
	index, thread := int(e.Thread>>threadBits), e.Thread%(1<<threadBits)
	if cpuimage.Event(e.How) == cpuimage.StartEvent {
		o.start(index, [3]uint32{uint32(e.X), uint32(e.Y), uint32(e.Y >> 32)})
		return
	}
	switch b := o.blocks[index]; cpuimage.Event(e.How) {
	case cpuimage.EndEvent:
		b.living--
	case cpuimage.FenceEvent:
		b.fence(thread, scopeOf(cpuimage.How(e.X)))
	case cpuimage.MeetEvent:
		b.meet(thread, uint32(e.X), uint32(e.X>>32))
	case cpuimage.ArriveEvent:
		b.arrive(o.blocks[index-index%int(o.clusterSize()):], thread, e.X)
	case cpuimage.PassEvent:
		b.pass(e.X, uint32(e.Y))
	case cpuimage.MallocEvent:
		d.Forget(ranges.Of(uintptr(e.Y), e.X))
	default:
	}
}

func (o *Operation) start(index int, at [3]uint32) {
	for len(o.blocks) <= index {
		o.blocks = append(o.blocks, &block{own: map[uint32]*knowledge{}})
	}
	b, number := o.blocks[index], o.numberOf(at)
	clear(b.own)
	*b = block{Operation: o, number: number, living: int(o.threads), own: b.own}
	b.domains[cpuimage.BlockScope], b.domains[cpuimage.ClusterScope] = number, number-(number-o.first)%o.clusterSize()
}

func (b *block) fence(thread, scope uint32) {
	k := b.edit(thread)
	for s := range scope + 1 {
		k.known, k.pending[s] = k.known.Join(k.pending[s]).Join(b.all.pending[s]), nil
	}
	past := b.past(thread)
	for s := range scope {
		k.released[s+1] = past
	}
}

// gather returns what some lanes of a warp know.
func (b *block) gather(first, lanes uint32) (k knowledge) {
	for ; lanes != 0 && len(b.own) > 0; lanes &= lanes - 1 {
		k.join(b.of(first + uint32(bits.TrailingZeros32(lanes))))
	}
	return k
}

func (b *block) scatter(first, lanes uint32, k *knowledge) {
	for ; lanes != 0 && *k != nothing; lanes &= lanes - 1 {
		b.edit(first + uint32(bits.TrailingZeros32(lanes))).join(k)
	}
}

// meet is any warp operation. PTX promises an order only for __syncwarp, but a GPU keeps it for the others too.
func (b *block) meet(first, lanes, members uint32) {
	k, floor := b.gather(first, lanes), b.tick()
	if members == 1<<32-1 || lanes == 1<<min(b.threads-first, 32)-1 {
		b.warpFloors[first/32] = floor
	} else {
		for rest := lanes; rest != 0; rest &= rest - 1 {
			k.known = k.known.with(key(b.number, first+uint32(bits.TrailingZeros32(rest))), uint64(floor))
		}
	}
	b.scatter(first, lanes, &k)
}

// arrive is for a barrier that some of a block's warps meet at, or all of a cluster's. The first of the blocks keeps the latter's.
func (b *block) arrive(cluster []*block, first uint32, barrier uint64) {
	k := b.gather(first, 1<<32-1)
	k.join(&b.all)
	if barrier == clusterBarrier {
		k.known = k.known.with(key(b.number, wholeKey), uint64(b.tick()))
		cluster[0].barriers[barrier].join(&k)
		b.leader = cluster[0]
	} else {
		k.known = k.known.with(key(b.number, warpKeys+first/32), uint64(b.tick()))
		b.barriers[barrier].join(&k)
	}
}

// pass takes no warps for all.
func (b *block) pass(barrier uint64, warps uint32) {
	if warps != 0 && bits.OnesCount32(warps)*32 < int(b.threads) {
		for ; warps != 0; warps &= warps - 1 {
			first := 32 * uint32(bits.TrailingZeros32(warps))
			b.scatter(first, 1<<min(b.threads-first, 32)-1, &b.barriers[barrier])
		}
		b.barriers[barrier] = nothing
		return
	}
	b.floor = b.tick()
	var fenced [scopes]int
	for _, k := range b.own {
		b.all.known = b.all.known.Join(k.known)
		for scope, released := range k.released {
			if released != nil {
				fenced[scope]++
			}
		}
	}
	for scope, count := range fenced { // one key then stands for all its threads
		if count == 0 || count < b.living {
			continue
		}
		b.all.released[scope] = b.shared()
		for _, k := range b.own {
			k.released[scope] = nil
		}
	}
	for _, k := range b.own {
		b.all.join(k)
	}
	if clear(b.own); barrier == clusterBarrier {
		b.all.join(&b.leader.barriers[barrier])
	} else {
		b.barriers[barrier] = nothing
	}
}
