package race

import "goffload/bundler/cpuimage"

// A flag is a word that has been written strongly after a fence. It carries what its writers released, to those in their scope.
type flag struct {
	wide   *Clock
	narrow map[domain]*Clock
}

type domain struct{ scope, first uint32 }

func (f *flag) within(b *block, scope uint32) *Clock {
	if scope == cpuimage.DeviceScope {
		return f.wide
	}
	return f.narrow[domain{scope, b.domains[scope]}]
}

// observe is for a strong read.
func (d *Detector) observe(b *block, thread uint32, e *Event) {
	f := d.flags[e.X&^3]
	for scope := uint32(1); f != nil && scope <= scopeOf(e.How); scope++ {
		switch carried := f.within(b, scope); {
		case carried == nil:
		case e.How&cpuimage.Acquires != 0:
			k := b.edit(thread)
			k.known = k.known.Join(carried)
		default:
			k := b.edit(thread)
			k.pending[scope] = k.pending[scope].Join(carried)
		}
	}
}

// publish is for a strong write. An atomic also passes on what the word carried before.
func (d *Detector) publish(b *block, thread uint32, e *Event) {
	word := e.X &^ 3
	if e.How&cpuimage.Reads == 0 && e.How&7 >= 2 { // a smaller flag shares the word with others
		delete(d.flags, word)
	}
	if e.How&cpuimage.Releases != 0 {
		k, past := b.edit(thread), b.past(thread)
		for scope := range scopeOf(e.How) {
			k.released[scope+1] = past
		}
	}
	for scope := scopeOf(e.How); scope > 0; scope-- {
		released := b.all.released[scope].Join(b.of(thread).released[scope])
		if released == nil {
			continue
		}
		if f := d.flag(word); scope == cpuimage.DeviceScope {
			f.wide = f.wide.Join(released)
		} else {
			f.narrow[domain{scope, b.domains[scope]}] = f.within(b, scope).Join(released)
		}
	}
}

func (d *Detector) flag(word uint64) *flag {
	if d.flags == nil {
		d.flags = map[uint64]*flag{}
	}
	if d.flags[word] == nil {
		d.flags[word] = &flag{narrow: map[domain]*Clock{}}
	}
	return d.flags[word]
}
