package dialect

import (
	"slices"
	"strings"
)

// closeChevrons mends every launch in the file, as some editors leave them: << <1, 2>> >.
func (*pass) closeChevrons(f finding) {
	for _, c := range f.at {
		if !c.is("<", ">") {
			continue
		}
		for i, t := range c.file.tokens {
			if t.text == "<" {
				closeLaunch(c.file.cursorAt(i))
			}
		}
	}
}

func closeLaunch(open cursor) {
	if !open.spells("< < <") || open.prev().is("operator", "<") {
		return
	}
	last := closingChevrons(open)
	if !last.is(">") {
		return
	}
	for _, c := range []cursor{open, last} {
		if c.move(2).token().end-c.token().start > 3 {
			c.replace(strings.Repeat(c.text(), 3))
			c.next().replace("")
			c.move(2).replace("")
		}
	}
}

// closingChevrons returns the first > of those that end a launch's configuration. If there are none, it is another token.
func closingChevrons(open cursor) cursor {
	last := open.move(3)
	for last.valid() && !last.is(";", ")", "]", "}") && !last.spells("> > > (") {
		last = last.partner().next()
	}
	return last
}

func (*pass) splitChevron(f finding) {
	if c := first(f.at, "<"); c.prev().spells("operator < < <") {
		c.move(2).prepend(" ")
	}
}

// typeLaunchSize names the type of each list in braces between a launch's chevrons.
func (*pass) typeLaunchSize(f finding) {
	open := first(f.at, "{").prev()
	for open.valid() && !open.is(";", "(", "[", "{") && !open.spells("< < <") {
		open = open.partner().prev()
	}
	if !open.spells("< < <") {
		return
	}
	types := []string{"dim3", "dim3", "size_t", "cudaStream_t"}
	for c := open.move(3); c.valid() && len(types) > 0 && !c.is(";") && !c.spells("> > >"); c = c.partner().next() {
		if c.is(",") {
			types = types[1:]
		} else if c.is("{") && c.prev().is("<", ",") {
			c.prepend("::" + types[0])
		}
	}
}

// launchFromDevice rewrites one for device_launch.h. The error is at the kernel's name or after it.
func (*pass) launchFromDevice(f finding) {
	isFromDevice := func(note message) bool {
		return strings.Contains(note.text, "call to __global__ function from __global__") || strings.Contains(note.text, "call to __global__ function from __device__")
	}
	if strings.HasPrefix(f.text, "no matching") && !slices.ContainsFunc(f.notes, isFromDevice) {
		return
	}
	for _, open := range f.at {
		for open.valid() && !open.is(";", "(", ")", "]", "}") && !open.spells("< < <") {
			open = open.partner().next()
		}
		last := closingChevrons(open)
		name := open.prev()
		if name.is(">") {
			name = name.anglePartner().prev()
		}
		if open.spells("< < <") && last.is(">") && name.valid() {
			name.nameStart().prepend("__goffload_launcher_of([](auto __p) { return __goffload_kernel<decltype(__p)::__pick(")
			open.next().eraseThrough(open.move(2))
			last.next().eraseThrough(last.move(2))
			open.replace(", 0)>(); })(")
			last.replace(")")
		}
	}
}
