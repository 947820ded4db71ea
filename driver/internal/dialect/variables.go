package dialect

import (
	"fmt"
	"slices"

	"goffload/driver/internal/lex"
	"goffload/linker"
)

// A declaration is one of variables, up to its semicolon.
type declaration struct {
	all   []cursor
	names []cursor
}

// declarationAt reads the one that a token is in.
func declarationAt(c cursor) (d declaration, ok bool) {
	start := c.statementStart()
	end := start.find(";")
	if d.all = start.through(end); !end.valid() {
		return d, false
	}
	var name cursor
	for c = start; c.index <= end.index && c.valid(); c = c.partner().next() {
		switch {
		case c.is(",", ";"):
			d.names, name = append(d.names, name), cursor{}
		case c.is("="):
			c = c.find(",", ";").prev()
		case c.is("<"):
			c = c.anglePartner()
		case c.is("(") && c.next().is("*"): // a pointer to a function or an array
			name = c.partner().prev()
		case lex.IsWord(c.text()) && !isSpecifier(c):
			name = c
		}
		if c.is(")", "]", "}") {
			c = c.partner()
		}
	}
	return d, len(d.names) > 0 && !slices.ContainsFunc(d.names, func(c cursor) bool { return !lex.IsWord(c.text()) })
}

func isSpecifier(c cursor) bool {
	return c.is("__attribute__", "__align__", "alignas", "__shared__", "__device__", "__managed__", "const", "volatile")
}

func (d declaration) end() cursor { return d.all[len(d.all)-1] }

// marked returns the declaration at one of the places that has the qualifier written in it.
func marked(places []cursor, qualifier string) (declaration, bool) {
	for _, c := range places {
		if d, ok := declarationAt(c); ok && first(d.all, qualifier).valid() {
			return d, true
		}
	}
	return declaration{}, false
}

func (d declaration) erase(texts ...string) {
	for _, c := range d.all {
		if c.is(texts...) {
			c.replace("")
		}
	}
}

// alias declares a name for an object.
func alias(name cursor, object string) string {
	return fmt.Sprintf(" __goffload_alias auto &%s = %s;", name.text(), object)
}

// shareUninitialized moves the variables into a union, whose constructor runs none of theirs.
func (*pass) shareUninitialized(f finding) {
	d, ok := marked(f.at, "__shared__")
	if !ok || first(d.all, "extern", "=").valid() || slices.ContainsFunc(d.names, func(c cursor) bool { return c.next().is("(", "{") }) {
		return
	}
	union, variable := "__goffload_union_"+d.names[0].text(), "__goffload_shared_"+d.names[0].text()
	d.erase("__shared__", "__device__", "static")
	d.all[0].prepend("static __shared__ union " + union + " { struct { ")
	after := fmt.Sprintf(" } __v; __device__ %s() {} __device__ ~%[1]s() {} } %s;", union, variable)
	for _, name := range d.names {
		after += alias(name, variable+".__v."+name.text())
	}
	d.end().append(after)
}

// shareDynamically makes each variable the first element of an array of unknown size.
func (*pass) shareDynamically(f finding) {
	d, ok := marked(f.at, "extern")
	if !ok {
		return
	}
	for _, name := range d.names {
		if !name.next().spells("[ ]") {
			array := "__goffload_shared_" + name.text()
			name.replace(array + "[]")
			d.end().append(alias(name, "*"+array))
		}
	}
}

func (*pass) dropDevice(f finding) {
	if d, ok := marked(f.at, "__shared__"); ok {
		d.erase("__device__")
	}
	for _, c := range f.at {
		if open := c.enclosing(); c.is("__device__", "__constant__") && open.is("(") && !open.prev().is("for") {
			c.replace("")
		}
	}
}

func (*pass) dropRedeclaration(f finding) {
	if d, ok := marked(f.at, "extern"); ok {
		d.all[0].eraseThrough(d.end())
	}
}

// referToBinding gives the name to a reference, which follows the declaration or begins the body of its loop.
func (*pass) referToBinding(f finding) {
	for _, places := range f.noted("declared here") {
		if len(places) == 0 {
			continue
		}
		name := places[0]
		outer, after := name.enclosing().enclosing(), name.enclosing().find(";")
		if outer.is("(") {
			after = outer.partner().next()
		}
		if name.enclosing().is("[") && (outer.is("{") || outer.prev().is("for") && after.is("{")) {
			name.prepend("__goffload_bound_")
			after.append(" auto &" + name.text() + " = __goffload_bound_" + name.text() + ";")
		}
	}
}

// manage is for the host pass. The variable becomes one that only stands for the device's, and its
// name a reference to that, which is bound when a thread first uses it.
func (p *pass) manage(f finding) {
	qualifier := first(f.at, "__managed__")
	d, ok := marked(f.at, "__managed__")
	if !ok && len(f.at) > 0 && qualifier.prev().prev().is("define") && !qualifier.next().valid() { // another name for it
		qualifier = f.at[0]
		d, ok = declarationAt(qualifier)
	}
	if !ok || d.all[0].is("template") {
		return
	}
	qualifier.replace("__device__")
	for _, name := range d.names {
		shadow := linker.ManagedPrefix + name.text()
		name.replace(shadow)
		reference := fmt.Sprintf("thread_local decltype(%s) &%s", shadow, name.text())
		switch {
		case first(d.all, "extern").valid():
			d.end().append(" extern " + reference + ";")
			continue
		case first(d.all, "inline").valid():
			reference = "inline " + reference
		case first(d.all, "static").valid() || !p.Relocatable:
			reference = "static " + reference
		}
		d.end().append(fmt.Sprintf(" __attribute__((unused)) %s = __goffload_managed<decltype(%s), %[2]s>();", reference, shadow))
	}
}
