package race

import (
	"iter"

	"goffload/bundler/cpuimage"
	"goffload/runtime/internal/ranges"
)

// A slot remembers an access to one word. It is empty if its block is zero.
type slot struct {
	block uint32
	stamp uint32 // the block's time, whether it writes, its scope, and which bytes
	who   uint32 // the site and the thread
}

const (
	writesBit  = 1 << 6
	timeShift  = 7
	lastTime   = 1<<(32-timeShift) - 1
	threadBits = 10
)

func (s slot) bytes() uint32  { return s.stamp & 15 }
func (s slot) scope() uint32  { return s.stamp >> 4 & 3 }
func (s slot) writes() bool   { return s.stamp&writesBit != 0 }
func (s slot) time() uint32   { return s.stamp >> timeShift }
func (s slot) thread() uint32 { return s.who & (1<<threadBits - 1) }
func (s slot) site() uint32   { return s.who >> threadBits }

type cell [4]slot

const pageSize = 1024

type page [pageSize / 4]cell

// memory has the cells of the pages that kernels have used, which take 12 times their size.
type memory struct {
	pages  map[uint64]*page
	recent [256]struct {
		number uint64
		*page
	}
}

func (m *memory) cell(address uint64) *cell {
	number := address / pageSize
	r := &m.recent[number*0x9e3779b97f4a7c15>>56]
	if r.number != number || r.page == nil {
		r.number, r.page = number, m.page(number)
	}
	return &r.page[address%pageSize/4]
}

func (m *memory) page(number uint64) *page {
	if m.pages == nil {
		m.pages = map[uint64]*page{}
	}
	if m.pages[number] == nil {
		m.pages[number] = new(page)
	}
	return m.pages[number]
}

// pagesIn goes through the range or through all pages, whichever is less.
func (m *memory) pagesIn(r ranges.Range) iter.Seq2[uint64, *page] {
	first, last := uint64(r.Start)/pageSize, uint64(r.End-1)/pageSize
	return func(yield func(uint64, *page) bool) {
		if last-first > uint64(len(m.pages)) {
			for number, p := range m.pages {
				if first <= number && number <= last && !yield(number*pageSize, p) {
					return
				}
			}
			return
		}
		for number := first; number <= last; number++ {
			if p := m.pages[number]; p != nil && !yield(number*pageSize, p) {
				return
			}
		}
	}
}

// bytesIn returns those of a word that lie in a range.
func bytesIn(word uint64, r ranges.Range) uint32 {
	from, to := min(max(uint64(r.Start), word)-word, 4), min(max(uint64(r.End), word)-word, 4)
	return 1<<to - 1<<from
}

func (m *memory) slotsIn(r ranges.Range) iter.Seq2[uint64, slot] {
	return func(yield func(uint64, slot) bool) {
		for start, p := range m.pagesIn(r) {
			for i := range p {
				word := start + 4*uint64(i)
				for _, s := range p[i] {
					if s.block != 0 && s.bytes()&bytesIn(word, r) != 0 && !yield(word, s) {
						return
					}
				}
			}
		}
	}
}

// Forget is for memory that has been freed.
func (m *memory) Forget(r ranges.Range) {
	for start, p := range m.pagesIn(r) {
		for i := range p {
			if bytesIn(start+4*uint64(i), r) != 0 {
				p[i] = cell{}
			}
		}
		if *p == (page{}) {
			delete(m.pages, start/pageSize)
			m.recent[start/pageSize*0x9e3779b97f4a7c15>>56].page = nil
		}
	}
}

// A site is an instruction.
type site struct {
	place uint64
	how   cpuimage.How
}

// sites numbers them, from one.
type sites struct {
	all     []site
	numbers map[site]uint32
	recent  [256]struct {
		site
		number uint32
	}
}

func (s *sites) number(of site) uint32 {
	r := &s.recent[(of.place+uint64(of.how))*0x9e3779b97f4a7c15>>56]
	if r.site != of {
		if s.numbers == nil {
			s.all, s.numbers = []site{{}}, map[site]uint32{}
		}
		if r.site, r.number = of, s.numbers[of]; r.number == 0 && len(s.all) < 1<<(32-threadBits) {
			r.number = uint32(len(s.all))
			s.all, s.numbers[of] = append(s.all, of), r.number
		}
	}
	return r.number
}
