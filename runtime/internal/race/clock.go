package race

import "math/bits"

// A Clock is a vector clock that never changes: a Patricia tree, most of which it shares with those that it was made from.
// So joining two takes as long as they differ, however many threads they know of. Nil knows nothing.
type Clock struct {
	key       uint64 // of a leaf, or else the bits that all its leaves share above the one that parts them
	time      uint64 // of a leaf, or else that bit
	low, high *Clock
}

func (c *Clock) bit() uint64 {
	if c.low == nil {
		return 0
	}
	return c.time
}

func above(key, bit uint64) uint64 { return key &^ (bit | (bit - 1)) }

func (c *Clock) at(key uint64) uint64 {
	for c != nil && c.low != nil {
		if key&c.time == 0 {
			c = c.low
		} else {
			c = c.high
		}
	}
	if c == nil || c.key != key {
		return 0
	}
	return c.time
}

func (c *Clock) with(key, time uint64) *Clock {
	if c.at(key) >= time {
		return c
	}
	return c.Join(&Clock{key: key, time: time})
}

// Join returns a clock with the later time for each key.
func (c *Clock) Join(d *Clock) *Clock {
	switch {
	case c == nil || c == d:
		return d
	case d == nil:
		return c
	case c.bit() < d.bit():
		c, d = d, c
	}
	low, high, bit := c.low, c.high, c.bit()
	switch {
	case bit == 0 && c.key == d.key && c.time > d.time:
		return c
	case bit == 0 && c.key == d.key:
		return d
	case bit == 0 || above(d.key, bit) != c.key:
		if bit = 1 << (bits.Len64(c.key^d.key) - 1); c.key&bit != 0 {
			c, d = d, c
		}
		return &Clock{above(c.key, bit), bit, c, d}
	case bit == d.bit():
		if low, high = low.Join(d.low), high.Join(d.high); low == d.low && high == d.high {
			return d
		}
	case d.key&bit == 0:
		low = low.Join(d)
	default:
		high = high.Join(d)
	}
	if low == c.low && high == c.high {
		return c
	}
	return &Clock{c.key, bit, low, high}
}
