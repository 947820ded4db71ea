package race

import (
	"goffload/bundler/cpuimage"
	"goffload/runtime/internal/ranges"
)

// An Event is a struct goffload_traced. If How neither reads nor writes, it is a cpuimage.Event with the operands X and Y.
type Event struct {
	X, Y   uint64 // an access's address and place
	Thread uint32
	How    cpuimage.How
}

// Unchanged is in the How of a write of what was there already.
const Unchanged = cpuimage.Aligned

// Run follows a part of a launch's trace.
func (d *Detector) Run(o *Operation, events []Event) {
	for i := range events {
		e := &events[i]
		if e.How&(cpuimage.Reads|cpuimage.Writes) == 0 {
			d.synchronize(o, e)
		} else {
			d.access(o.blocks[e.Thread>>threadBits], e.Thread%(1<<threadBits), e)
		}
	}
}

func scopeOf(how cpuimage.How) uint32 { return how / cpuimage.Strength & 3 }

func (d *Detector) access(b *block, thread uint32, e *Event) {
	scope, size, writes := scopeOf(e.How), uint64(1)<<(e.How&7), e.How&cpuimage.Writes != 0
	if scope != 0 && e.How&cpuimage.Reads != 0 {
		d.observe(b, thread, e)
	}
	own := slot{b.number, b.now<<timeShift | scope<<4, d.number(site{e.Y, e.How &^ Unchanged})<<threadBits | thread}
	if writes {
		own.stamp |= writesBit
	}
	r := ranges.Range{Start: uintptr(e.X), End: uintptr(e.X + size)}
	for word := e.X &^ 3; word < e.X+size; word += 4 {
		if own.stamp |= 15; size < 4 || e.X%4 != 0 {
			own.stamp = own.stamp&^15 | bytesIn(word, r)
		}
		d.accessWord(b, word, own, e)
	}
	for _, rival := range b.rivals {
		b.checkRival(rival, touch{r, writes}, own.site(), func() Access { return d.describe(b.Operation, own) })
	}
	if scope != 0 && writes {
		d.publish(b, thread, e)
	}
}

// accessWord compares an access with those that a word remembers, and puts it in the place of the one that is least needed.
func (d *Detector) accessWord(b *block, word uint64, own slot, e *Event) {
	c := d.cell(word)
	place, least, isPlainRead := 0, 1<<30, own.stamp&(writesBit|3<<4) == 0
	for i := range c {
		s, worth := &c[i], 0
		switch {
		case s.block == 0:
		case s.block == own.block && isPlainRead && s.stamp%(1<<timeShift) == own.stamp%(1<<timeShift): // the most frequent, and no race
			if s.time() < b.floor || s.thread() == own.thread() {
				*s = slot{}
			} else {
				worth = 3 + int(min(s.thread()/32^own.thread()/32, 1))
			}
		case isPlainRead && s.writes() && (s.block == own.block && s.time() < b.floor || s.block < b.horizon && e.How&cpuimage.InShared == 0):
			worth = 9
		case e.How&cpuimage.InShared != 0 && !b.isInCluster(s.block): // that block had other memory at this address
			*s = slot{}
		default:
			if s.scope() != 0 && s.writes() && own.scope() == 0 && own.writes() && d.flags != nil {
				delete(d.flags, word)
			}
			worth = d.compare(b, c, s, own, word, e)
		}
		if worth < least {
			place, least = i, worth
		}
	}
	c[place] = own
}

// compare returns how much an earlier access is still worth. One that the later stands for is dropped.
func (d *Detector) compare(b *block, c *cell, s *slot, own slot, word uint64, e *Event) (worth int) {
	isOrdered, isCovered := d.precedes(*s, b, own.thread()), s.bytes()&^own.bytes() == 0
	switch isStrong := !isOrdered && d.areMorallyStrong(*s, own, b) && (!isVolatileStore(e.How) || !isVolatileStore(d.all[s.site()].how)); {
	case isOrdered:
		if isCovered && (own.writes() || !s.writes()) && (own.scope() == 0 || s.scope() >= own.scope()) {
			*s = slot{}
			return 0
		}
	case isStrong:
		// An atomic has observed the write before it, and so comes after that.
		if isCovered && s.writes() && own.writes() && e.How&cpuimage.Reads != 0 && s.scope() >= own.scope() {
			*s = slot{}
			return 0
		}
	case s.bytes()&own.bytes() == 0, !s.writes() && !own.writes():
	case e.How&Unchanged != 0 && s.writes() && !d.UniformWrites && (s.scope() == 0 || isVolatileStore(d.all[s.site()].how)):
	case s.writes() && s.scope() != 0 && d.isObserved(c, b, own.thread()):
	case isVolatile(e.How) && b.hasPending(*s, own.thread()): // it passes the cache, so CUDA's guide asks for no fence before it
	default:
		d.report(b, *s, own, word)
	}
	// Of the accesses that run beside this one, the farthest are the least likely to be ordered before the next.
	switch worth = 1; {
	case s.block < b.first:
	case !isCovered:
		worth = 6
	case s.block != own.block:
		worth = 5
	case s.thread()/32 != own.thread()/32:
		worth = 4
	case !isOrdered:
		worth = 3
	default:
		worth = 2
	}
	if s.writes() && (!own.writes() || s.scope() == 0 && own.scope() != 0) {
		worth += 8
	}
	return worth
}

func isVolatile(how cpuimage.How) bool {
	return how&cpuimage.Exchanges != 0 && how&(cpuimage.Reads|cpuimage.Writes) != cpuimage.Reads|cpuimage.Writes
}

// isVolatileStore is for two that nothing orders, which PTX allows, and which are as good as never meant.
func isVolatileStore(how cpuimage.How) bool { return isVolatile(how) && how&cpuimage.Writes != 0 }

// isObserved reports whether a strong read of the word, and so the strong write that it saw, comes before a thread's next step.
func (d *Detector) isObserved(c *cell, b *block, thread uint32) bool {
	for _, s := range c {
		if s.block >= b.first && !s.writes() && s.scope() != 0 && d.precedes(s, b, thread) {
			return true
		}
	}
	return false
}

func (d *Detector) areMorallyStrong(s, own slot, b *block) bool {
	switch min(s.scope(), own.scope()) {
	case cpuimage.BlockScope:
		return s.block == own.block
	case cpuimage.ClusterScope:
		return b.isInCluster(s.block)
	}
	return s.scope() != 0 && own.scope() != 0
}

// precedes reports whether an access happens before a thread's next step.
func (d *Detector) precedes(s slot, b *block, thread uint32) bool {
	if s.block == b.number {
		if s.time() < b.floor || s.thread() == thread || s.time() == lastTime || s.thread()/32 == thread/32 && s.time() < b.warpFloors[thread/32] {
			return true
		}
	} else if s.block < b.horizon {
		return true
	}
	own := b.of(thread)
	if b.all.known.covers(s) || own.known.covers(s) {
		return true
	}
	if b.first <= s.block && s.block < b.end {
		return false
	}
	other := d.operationOf(s.block)
	return other == nil || b.follows(other) || b.all.known.knows(&other.Position) || own.known.knows(&other.Position)
}

func (d *Detector) report(b *block, s, own slot, word uint64) {
	other, key := d.operationOf(s.block), raceKey{earlier: s.site(), later: own.site()}
	if other == nil {
		return
	}
	if other != b.Operation {
		key.rival = other.first
	} else if key.earlier > key.later {
		key.earlier, key.later = key.later, key.earlier
	}
	b.found(key, func() Race {
		cause := OtherLane
		switch {
		case b.hasPending(s, own.thread()):
			cause = NoAcquire
		case s.scope() != 0 && own.scope() != 0 && !d.areMorallyStrong(s, own, b):
			cause = NarrowScope
		case other != b.Operation:
			cause = OtherStream
		case s.block != own.block:
			cause = OtherBlock
		case s.thread()/32 != own.thread()/32:
			cause = OtherWarp
		}
		for bytes := s.bytes() & own.bytes(); bytes&1 == 0; bytes >>= 1 {
			word++
		}
		return Race{d.describe(other, s), d.describe(b.Operation, own), word, cause, 0}
	})
}

func (d *Detector) describe(o *Operation, s slot) Access {
	at := d.all[s.site()]
	return Access{o, s.writes(), 1 << (at.how & 7), s.scope(), at.how&cpuimage.InShared != 0, o.coordinates(s.block), s.thread(), at.place}
}
