package dialect

import (
	"fmt"
	"slices"
	"strings"

	"goffload/driver/internal/lex"
	"goffload/internal/lazy"
)

// delayTemplates has each function template parsed where it is instantiated, and so find what was declared after it.
func (p *pass) delayTemplates(finding) {
	p.addFlags("-fdelayed-template-parsing", "-Wno-delayed-template-parsing-in-cxx20")
}

// addKeyword also takes a call that clang has read as two comparisons. That fails only once it is instantiated.
func (*pass) addKeyword(f finding) {
	isNamed := strings.Contains(f.text, "'template'")
	for _, c := range slices.Backward(f.at) {
		switch call := templateCall(c); {
		case strings.Contains(f.text, "'typename'"):
			c.prepend("typename ")
		case isNamed && c.prev().is(".", "->", "::"):
			c.prepend("template ")
		case call.valid() && len(f.noted("in instantiation of")) > 0:
			call.prepend("template ")
		default:
			continue
		}
		return
	}
}

// templateCall follows an expression's names to the first member that has template arguments and is called.
func templateCall(c cursor) cursor {
	for ; lex.IsWord(c.text()) || c.is("::", ".", "->", "(", "["); c = c.partner().next() {
		if !c.next().is("<") {
			continue
		}
		end := c.next().anglePartner()
		if end.next().is("(") && c.prev().is("::", ".", "->") {
			return c
		}
		c = end
	}
	return cursor{}
}

// A brokenTemplate is a function whose body has errors for any arguments. nvcc reads
// a member of a class template only when that is instantiated.
type brokenTemplate struct {
	body    cursor
	printed string // the errors
}

var brokenMark = lazy.Regexp(`^static assertion failed.*broken template (\d+)`)

// setAside replaces the body that an error is in with an assertion, which fails if that is instantiated.
func (p *pass) setAside(f finding) {
	if len(f.at) == 0 || len(f.noted("in instantiation of")) > 0 || brokenMark().MatchString(f.text) {
		return
	}
	body := templateBody(f.at[0])
	if !body.valid() {
		return
	}
	i := slices.IndexFunc(p.broken, func(b brokenTemplate) bool {
		return b.body.file == body.file && b.body.token().start == body.token().start
	})
	if i < 0 {
		i, p.broken = len(p.broken), append(p.broken, brokenTemplate{body: body})
		eraseBody(body)
		body.append(fmt.Sprintf(`static_assert(false, "broken template %d"); __builtin_trap();`, i))
		if at := f.places[0]; !p.isSystem(at.path) {
			p.warn(fmt.Sprintf("%s:%d:%d: warning: this member of a template cannot be instantiated: %s\n", at.path, at.line, at.column, f.text))
		}
	}
	p.broken[i].printed += f.printed
}

// restore returns the errors that a failed assertion stands for, or else the diagnostic itself.
func (p *pass) restore(d diagnostic) string {
	if m := brokenMark().FindStringSubmatch(d.text); m != nil {
		for i, b := range p.broken {
			if fmt.Sprint(i) == m[1] {
				return b.printed
			}
		}
	}
	return d.printed
}

// templateBody returns the brace that opens the member function of a class template that a token is in.
func templateBody(c cursor) (body cursor) {
	var outward []cursor
	for c = c.enclosing(); c.valid(); c = c.enclosing() {
		if c.is("{") {
			outward = append(outward, c)
		}
	}
	inTemplate := false
	for _, brace := range slices.Backward(outward) {
		start := brace
		for start.prev().valid() && !start.prev().is(";", "{", "}") {
			start = start.prev()
		}
		keyword := first(start.through(brace), "template")
		isTemplate := keyword.spells("template <") && !keyword.spells("template < >")
		head := start.textThrough(brace)
		switch last := brace.prev(); {
		case !last.is(")", "const", "noexcept", "override", "&"):
			inTemplate = inTemplate || isTemplate
		case inTemplate || isTemplate && strings.Contains(head, ">::"):
			return brace
		default:
			return cursor{}
		}
	}
	return cursor{}
}

// moveDefaults gives a template's default arguments to its earlier declaration.
func (*pass) moveDefaults(f finding) {
	previous := f.noted("previous template declaration")
	if len(f.at) == 0 || len(previous) == 0 || len(previous[0]) == 0 {
		return
	}
	later, earlier := parametersAt(f.at[0].enclosing()), parametersAt(previous[0][0].find("("))
	if len(later) != len(earlier) {
		return
	}
	for i, parameter := range later {
		if sign, last := first(parameter, "="), parameter[len(parameter)-1]; sign.valid() {
			earlier[i][len(earlier[i])-1].append(" " + sign.textThrough(last))
			sign.eraseThrough(last)
		}
	}
}

// parametersAt returns the tokens of each parameter in the parentheses.
func parametersAt(open cursor) (parameters [][]cursor) {
	start, end := open.next(), open.partner()
	for c := start; c.valid() && start.index < end.index; c = c.next() {
		switch {
		case c.is(",", ")") && c.index > start.index:
			parameters, start = append(parameters, start.through(c.prev())), c.next()
		case c.is("<") && c.anglePartner().valid():
			c = c.anglePartner()
		case c.is("(", "[", "{"):
			c = c.partner()
		}
	}
	return parameters
}
