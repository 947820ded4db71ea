package bitcode

import "errors"

// The abbreviations that every block has, and the first that it may define.
const (
	endBlock = iota
	enterBlock
	defineAbbreviation
	unabbreviated
	firstAbbreviation
)

// The encodings of an abbreviation's operands.
const (
	literal = iota
	fixed
	variable
	array
	char6
	blob
)

type operand struct{ encoding, value uint64 }

var errDamaged = errors.New("damaged or truncated bitcode")

// A reader takes bits from the low end of each byte. Past the end it yields zeros,
// which end every loop, and remembers that it has failed.
type reader struct {
	data   []byte
	at     uint64 // in bits
	failed bool
}

func (r *reader) left() uint64 { return 8*uint64(len(r.data)) - r.at }

func (r *reader) fixed(width uint64) (value uint64) {
	if r.failed = r.failed || width > 64 || width > r.left(); r.failed {
		return 0
	}
	for i := range width {
		value |= uint64(r.data[r.at/8]>>(r.at%8)&1) << i
		r.at++
	}
	return value
}

// variable reads chunks whose top bit says that another follows.
func (r *reader) variable(width uint64) (value uint64) {
	for shift := uint64(0); width > 0; shift += width - 1 {
		chunk := r.fixed(width)
		value |= chunk & (1<<(width-1) - 1) << shift
		if chunk>>(width-1) == 0 {
			break
		}
	}
	return value
}

// aligned reads bytes that begin at a word and are padded to one.
func (r *reader) aligned(size uint64) []byte {
	r.fixed(-r.at % 32)
	if r.failed = r.failed || size > r.left()/8; r.failed {
		return nil
	}
	data := r.data[r.at/8:][:size]
	r.at += 8 * size
	r.fixed(-r.at % 32)
	return data
}

// A block is a stretch of records and further blocks.
type block struct {
	id, width uint64 // the width is that of its abbreviations' numbers
	body      []byte
}

// block reads what follows enterBlock.
func (r *reader) block() block {
	b := block{id: r.variable(8), width: r.variable(4)}
	r.aligned(0)
	b.body = r.aligned(4 * r.fixed(32))
	return b
}

// A record is a code, then its operands.
type record struct {
	fields []uint64
	blob   []byte
}

// records visits those directly in the block.
func (b block) records(visit func(record)) error {
	r := &reader{data: b.body}
	var abbreviations [][]operand
	for !r.failed {
		switch id := r.fixed(b.width); {
		case id == endBlock && !r.failed:
			return nil
		case id == enterBlock:
			r.block()
		case id == defineAbbreviation:
			abbreviations = append(abbreviations, r.abbreviation())
		case id == unabbreviated:
			visit(r.record([]operand{{variable, 6}, {array, 0}, {variable, 6}}))
		case id-firstAbbreviation < uint64(len(abbreviations)):
			visit(r.record(abbreviations[id-firstAbbreviation]))
		default:
			r.failed = true
		}
	}
	return errDamaged
}

// maxOperands bounds the work that a few bits can ask for. LLVM writes under 30.
const maxOperands = 256

func (r *reader) abbreviation() []operand {
	count := r.variable(5)
	if r.failed = r.failed || count > maxOperands; r.failed {
		return nil
	}
	operands := make([]operand, count)
	for i := range operands {
		if o := &operands[i]; r.fixed(1) == 1 {
			o.value = r.variable(8)
		} else if o.encoding = r.fixed(3); o.encoding == fixed || o.encoding == variable {
			o.value = r.variable(5)
		}
	}
	return operands
}

func (r *reader) record(operands []operand) (rec record) {
	for i, o := range operands {
		switch {
		case o.encoding == blob:
			rec.blob = r.aligned(r.variable(6))
		case o.encoding == array && i+1 < len(operands):
			for n := r.variable(6); n > 0 && !r.failed; n-- {
				before := r.at
				rec.fields = append(rec.fields, r.scalar(operands[i+1]))
				r.failed = r.failed || r.at == before
			}
			return rec
		default:
			rec.fields = append(rec.fields, r.scalar(o))
		}
	}
	return rec
}

func (r *reader) scalar(o operand) uint64 {
	switch o.encoding {
	case literal:
		return o.value
	case fixed:
		return r.fixed(o.value)
	case variable:
		return r.variable(o.value)
	case char6:
		return r.fixed(6)
	}
	r.failed = true
	return 0
}

// A writer is the reverse of a reader.
type writer struct {
	data []byte
	at   uint64
}

func (w *writer) fixed(value, width uint64) {
	for i := range width {
		if w.at%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.at/8] |= byte(value>>i&1) << (w.at % 8)
		w.at++
	}
}

func (w *writer) variable(value, width uint64) {
	for more := uint64(1) << (width - 1); value >= more; value >>= width - 1 {
		w.fixed(value|more, width)
	}
	w.fixed(value, width)
}

func (w *writer) aligned(data []byte) {
	w.fixed(0, -w.at%32)
	w.data, w.at = append(w.data, data...), w.at+8*uint64(len(data))
	w.fixed(0, -w.at%32)
}
