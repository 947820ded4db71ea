package dialect

import (
	"slices"
	"strconv"
	"strings"

	"goffload/driver/internal/lex"
	"goffload/internal/lazy"
)

// percents matches an escaped %, an operand, or a % that is neither.
var percents = lazy.Regexp(`%%|%[a-z]?(\d|\[)|%`)

// escapePercents doubles the % of each register in the strings of an asm statement.
func (*pass) escapePercents(f finding) {
	for _, c := range f.at {
		for isTemplatePart(c.prev()) && !c.startsMacro() {
			c = c.prev()
		}
		for ; isTemplatePart(c); c = c.next() {
			if lex.IsString(c.text()) {
				c.replace(percents().ReplaceAllStringFunc(c.text(), func(match string) string {
					if match == "%" {
						return "%%"
					}
					return match
				}))
			}
		}
	}
}

// separateOperands puts a comma before each constraint that follows an operand, in the statement of the error.
func (*pass) separateOperands(f finding) {
	for _, c := range f.at {
		open := c.enclosing()
		if !open.prev().is("asm", "__asm", "__asm__", "volatile", "__volatile", "__volatile__") {
			continue
		}
		for ; c.valid() && !c.is(")"); c = c.next() {
			if c.prev().is(")") && (lex.IsString(c.text()) || c.is("[")) {
				c.prepend(", ")
			}
			if c.is("(") {
				c = c.partner()
			}
		}
	}
}

func isTemplatePart(c cursor) bool {
	return lex.IsString(c.text()) || lex.IsWord(c.text()) || c.is("#")
}

// separateSuffix mends each use of the macro in the file.
func (*pass) separateSuffix(f finding) {
	for _, c := range f.at {
		if lex.IsString(c.text()) {
			c = c.next()
		}
		if !strings.HasPrefix(c.text(), "__") || !lex.IsString(c.prev().text()) {
			continue
		}
		for i, t := range c.file.tokens {
			if t.text == c.text() && i > 0 && lex.IsString(c.file.tokens[i-1].text) && c.file.tokens[i-1].end == t.start {
				c.file.cursorAt(i).prepend(" ")
			}
		}
	}
}

// quotePragma turns the rest of a macro, from #pragma on, into _Pragma.
func (*pass) quotePragma(f finding) {
	if c := first(f.at, "#"); c.spells("# pragma") && c.index > 0 {
		last := c.move(len(c.tokens) - 1 - c.index)
		text := c.move(2).textThrough(last)
		c.eraseThrough(last)
		c.replace("_Pragma(" + strconv.Quote(text) + ")")
	}
}

// dropUnroll removes the pragma that an error is in, or else the one before it.
func (*pass) dropUnroll(f finding) {
	if len(f.at) == 0 {
		return
	}
	for _, c := range f.at {
		if eraseUnroll(c) {
			return
		}
	}
	c := f.at[0]
	if !strings.Contains(f.text, "to follow") { // a macro stands for it
		eraseCall(c)
		return
	}
	before := c.file.cursorAt(c.file.indexAt(c.token().start) - 1)
	if eraseUnroll(before) || before.token().directive != c.token().directive {
		return
	}
	if before.is(")") {
		before = before.partner().prev()
	}
	if before.is("_Pragma") || strings.Contains(strings.ToLower(before.text()), "unroll") {
		eraseCall(before)
	}
}

func eraseUnroll(c cursor) bool {
	start := c.move(-c.index)
	if c.token().directive == 0 || !start.spells("# pragma") || !start.move(2).is("unroll", "nounroll") {
		return false
	}
	start.move(2).eraseThrough(start.move(len(c.tokens) - 1))
	return true
}

func eraseCall(name cursor) {
	last := name
	if name.next().is("(") {
		last = name.next().partner()
	}
	if lex.IsWord(name.text()) {
		name.eraseThrough(last)
	}
}

// gnuAttributes are the other spelling of standard ones, which clang takes anywhere in a declaration.
var gnuAttributes = map[string]string{
	"nodiscard": "warn_unused_result", "maybe_unused": "unused", "deprecated": "deprecated", "noreturn": "noreturn",
}

func (*pass) respellAttribute(f finding) {
	for _, c := range f.at {
		if c.is("alignas") {
			c.replace("_Alignas")
			return
		}
		for c.enclosing().is("[") {
			c = c.enclosing()
		}
		if c.spells("[ [") {
			respellList(c)
			return
		}
	}
}

func respellList(open cursor) {
	var list []string
	for c := open.move(2); lex.IsWord(c.text()); c = c.find(",").next() {
		name, known := gnuAttributes[c.text()]
		if c.spells("gnu ::") {
			c = c.move(2)
			name, known = c.text(), true
		}
		if !known {
			return
		}
		if c.next().is("(") && name != "warn_unused_result" {
			name += c.next().textThrough(c.next().partner())
		}
		list = append(list, name)
	}
	open.eraseThrough(open.partner())
	open.replace("__attribute__((" + strings.Join(list, ", ") + "))")
}

// scopeCase separates a plain variable from its value, or else ends its scope before the label.
func (*pass) scopeCase(f finding) {
	for _, places := range f.noted("jump bypasses") {
		if len(places) == 0 || len(f.at) == 0 {
			continue
		}
		name, label := places[0], f.at[0]
		d, ok := declarationAt(name)
		if !ok || name.file != label.file {
			continue
		}
		if !usedAfter(d, label) {
			end := d.end().find("case", "default")
			d.all[0].prepend("{ ")
			end.prepend("} /* " + d.names[0].text() + " */ ")
		} else if len(d.names) == 1 && name.next().is("=") && !first(d.all[0].through(name), "const", "auto", "&").valid() {
			name.append("; " + name.text())
		}
	}
}

// usedAfter reports whether a later case names one of the variables.
func usedAfter(d declaration, label cursor) bool {
	rest := d.end().find("case", "default").through(label.enclosing().partner())
	return slices.ContainsFunc(d.names, func(name cursor) bool { return first(rest, name.text()).valid() })
}

var zeros = lazy.Regexp(`^[{} ,]*(0[.0fFuUlL]*|false)?[{} ,]*$`)

// clearArray handles the initializer that is common, which asks for zeros.
func (*pass) clearArray(f finding) {
	if len(f.at) == 0 {
		return
	}
	d, ok := declarationAt(f.at[0])
	if !ok {
		return
	}
	for _, name := range d.names {
		start := name.find("=", "{", ",", ";")
		last := start.find(",", ";").prev()
		if name.next().is("[") && start.is("=", "{") && zeros().MatchString(strings.TrimPrefix(start.textThrough(last), "=")) {
			start.eraseThrough(last)
			d.end().append(" __builtin_memset(" + name.text() + ", 0, sizeof " + name.text() + ");")
		}
	}
}

// renameBuiltin is for x86's intrinsics, which GCC has only in its headers.
func (p *pass) renameBuiltin(f finding) {
	_, rest, _ := strings.Cut(f.text, "'")
	name, _, _ := strings.Cut(rest, "'")
	if strings.HasPrefix(f.text, "definition of builtin") || len(f.noted("is a builtin")) > 0 {
		p.addFlags("-D" + name + "=__goffload_own" + name)
	}
}

// nameClass leaves the class's mangled name as it was.
func (*pass) nameClass(f finding) {
	keyword := first(f.at, "struct", "class", "union", "{")
	if open := keyword.find("{"); lex.IsWord(open.partner().next().text()) {
		open.prepend(" " + open.partner().next().text() + " ")
	}
}

func (*pass) typeMain(f finding) { first(f.at, "main").prepend("int ") }

func (*pass) packPrintf(f finding) {
	for _, c := range slices.Backward(f.at) {
		if c.is("std") {
			c = c.move(2)
		}
		if c.is("printf") {
			c.nameStart().eraseThrough(c)
			c.replace("__goffload_printf")
			return
		}
	}
}
