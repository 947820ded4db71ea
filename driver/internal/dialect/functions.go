package dialect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"goffload/driver/internal/lex"
	"goffload/internal/lazy"
	"goffload/linker"
)

// A function is a declaration of one, or its definition.
type function struct {
	name       cursor // its last part
	parameters cursor // the opening bracket
	end        cursor // what ends its declarator: a body's brace, = or ;
}

// functionAt reads the declaration whose name is at one of the places. Where macros
// have made it, that is the innermost place after which a list of parameters follows.
func functionAt(places []cursor) (f function, ok bool) {
	for _, name := range slices.Backward(places) {
		if f = parseFunction(name); f.parameters.valid() {
			return f, true
		}
	}
	if len(places) == 1 && lex.IsWord(places[0].text()) && places[0].enclosing().is("(") { // an argument, whose macro clang does not show
		return function{name: places[0], parameters: places[0].enclosing()}, true
	}
	return f, false
}

func parseFunction(name cursor) function {
	c := name.next()
	switch {
	case name.is("operator"):
		c = c.partner().next().find("(")
	case name.is("~"):
		c = c.next()
	case !lex.IsWord(name.text()):
		return function{}
	}
	for c.is("##") {
		c = c.move(2)
	}
	if c.is("<") {
		c = c.anglePartner().next()
	}
	if c.is(")") { // as in (max)(int, int)
		c = c.next()
	}
	if !c.is("(") {
		return function{}
	}
	end := c.find("{", ";", "=", ":", ",")
	for end.is(",") && slices.ContainsFunc(c.partner().through(end), func(c cursor) bool { return c.is("<") }) {
		end = end.next().find("{", ";", "=", ",") // it is in the type of the result
	}
	if end.is(":") { // a constructor's members come first, and may have braces too
		for end = end.find("{"); end.valid() && !end.prev().is(")", "}", "."); {
			end = end.partner().next().find("{")
		}
	}
	return function{name, c, end}
}

func (f function) hasBody() bool     { return f.end.is("{") && f.end.partner().valid() }
func (f function) isDefaulted() bool { return f.end.spells("= default") }

func (f function) isDeductionGuide() bool {
	arrow := f.parameters.partner().next()
	return arrow.is("->") && arrow.next().is(f.name.text())
}

func (f function) addAttributes(list string) {
	f.name.nameStart().prepend("__attribute__((" + list + ")) ")
}

const bothSides = "host, device"

// A guest is a function that a pass compiles for a side that it was not written for. If its body
// cannot be compiled there, that becomes a trap; under nvcc such a call is undefined.
type guest struct {
	function
	warning string // for when it does
}

func (p *pass) guestNamed(name cursor) *guest {
	for _, g := range p.guests {
		if g.name.file == name.file && g.name.token().start == name.token().start {
			return g
		}
	}
	return nil
}

func (g *guest) holds(c cursor) bool {
	return g.hasBody() && c.file == g.name.file && g.end.token().start < c.token().start && c.token().start <= g.end.partner().token().start
}

// trapGuest reports whether the error is in a guest, or in what a guest calls.
func (p *pass) trapGuest(f finding) bool {
	if !f.isError {
		return false
	}
	for _, c := range slices.Concat(append([][]cursor{f.at}, f.noted("called by ")...)...) {
		for _, g := range p.guests {
			if g.holds(c) && sideError().MatchString(f.text) {
				p.trap(g)
				return true
			}
		}
	}
	return false
}

// sideError matches what clang says of code that is right for the other side.
var sideError = lazy.Regexp(`__host__ __device__ function|__host__ functions| in asm|needs target feature|does not support it`)

func (p *pass) trap(g *guest) {
	body, statement := g.end, "__builtin_trap();"
	if p.Device {
		statement = `__assertfail("device code has called a __host__ function", __FILE__, __LINE__, __func__, 1); ` + statement
	}
	// A result that is deduced needs the body. In a lambda that is never called, nothing is checked.
	if first(g.name.statementStart().through(g.name), "auto").valid() && !first(g.parameters.partner().through(body), "->").valid() {
		body.append(" auto __body = [&]() -> decltype(auto) {")
		body.partner().prepend("}; " + statement + " return __goffload_any<decltype(__body())>(); ")
	} else {
		eraseBody(body)
		body.append(statement)
	}
	p.warn(g.warning)
}

// eraseBody leaves the braces, and the directives but for those that apply to a loop.
func eraseBody(brace cursor) {
	f, end := brace.file, brace.partner()
	if !end.valid() {
		return
	}
	brace.next().eraseThrough(end.prev())
	for i := f.indexAt(brace.token().start); i < f.indexAt(end.token().start); i++ {
		if directiveAt(f.tokens, i) == "pragma" {
			eraseUnroll(f.cursorAt(i))
		}
	}
}

func (p *pass) warn(text string) {
	if text != "" && !slices.Contains(p.warnings, text) {
		p.warnings = append(p.warnings, text)
	}
}

var wrongSide = lazy.Regexp(`^reference to (__\w+__) function '(.*)' in `)

// callWarning is for a call that will trap.
func (p *pass) callWarning(f finding) string {
	m := wrongSide().FindStringSubmatch(f.text)
	if m == nil || len(f.places) == 0 || p.isSystem(f.places[0].path) || !p.Device {
		return ""
	}
	at := f.places[0]
	return fmt.Sprintf("%s:%d:%d: warning: a __host__ __device__ function calls the %s function '%s'; "+
		"a kernel that reaches this call will trap\n", at.path, at.line, at.column, m[1], m[2])
}

// admit has the pass compile a function for the other side as well.
func (p *pass) admit(callee function, warning string) {
	if p.guestNamed(callee.name) != nil {
		return
	}
	p.guests = append(p.guests, &guest{callee, warning})
	if p.Device && callee.end.is(";") && !callee.isDeductionGuide() {
		callee.addAttributes(fmt.Sprintf("%s, section(%q)", bothSides, linker.HostOnlySection))
		p.warn(warning)
	} else {
		callee.addAttributes(bothSides)
	}
}

func (p *pass) admitCallee(f finding) {
	declared := f.noted("declared here")
	if len(declared) == 0 {
		p.trapBuiltin(f)
	} else if callee, ok := functionAt(declared[0]); ok {
		p.admit(callee, p.callWarning(f))
	}
}

// trapBuiltin is for the C library's functions that clang knows, whose declarations it does not show.
func (p *pass) trapBuiltin(f finding) {
	name := first(f.at, wrongSide().FindStringSubmatch(f.text)[2])
	if name.valid() {
		name.nameStart().prepend("(__builtin_trap(), (decltype(&")
		name.append("))0)")
		p.warn(p.callWarning(f))
	}
}

// admitUncalled allows only what runs no code of the other side. A real call stays an error, as under nvcc.
func (p *pass) admitUncalled(f finding) {
	uncalled := slices.ContainsFunc(f.at, isUnevaluated)
	if m := wrongSide().FindStringSubmatch(f.text); m != nil && !p.Device {
		name := first(f.at, m[2])
		after := name.next()
		if after.is("<") {
			after = after.anglePartner().next()
		}
		uncalled = name.valid() && after.is(";", ",", ")", "}", ":")
	}
	for _, places := range slices.Concat(f.noted("declared here"), f.noted("not viable: call to __")) {
		if callee, ok := functionAt(places); ok && (uncalled || callee.isDefaulted() || callee.isDeductionGuide()) {
			p.admit(callee, "")
		}
	}
}

var (
	callOfDeviceCode = lazy.Regexp(`(call|reference) to __host__ function.* (from|in) __(device|global)__ function`)
	callOfHostCode   = lazy.Regexp(`(call|reference) to __device__ function.* (from|in) __host__ function`)
)

// leaveToDevicePass lets device code call anything in the host pass, which compiles none of it.
func (p *pass) leaveToDevicePass(f finding) {
	if !p.Device {
		giveCalleesBothSides(f, callOfDeviceCode())
	}
}

// leaveCallToHostPass is the reverse. If the function is the device's in the host pass too, that one reports it.
func (p *pass) leaveCallToHostPass(f finding) {
	if p.Device {
		giveCalleesBothSides(f, callOfHostCode())
	}
}

func giveCalleesBothSides(f finding, call *regexp.Regexp) {
	for i, note := range f.notes {
		named := strings.HasSuffix(note.text, "declared here") && call.MatchString(f.text)
		if callee, ok := functionAt(f.noteAt[i]); ok && (named || call.MatchString(note.text)) {
			callee.addAttributes(bothSides)
		}
	}
}

// leaveToHostPass lets host code use the device's operators in a device pass, which compiles none of it. Clang
// may not name the one that it passed over, so this takes all in the files that the error does name.
func (p *pass) leaveToHostPass(f finding) {
	if !p.Device {
		return
	}
	seen := map[*file]bool{}
	for _, c := range slices.Concat(append([][]cursor{f.at}, f.noted("not viable: call to __device__")...)...) {
		if c.file == nil || seen[c.file] {
			continue
		}
		seen[c.file] = true
		for i, t := range c.file.tokens {
			if t.text != "operator" {
				continue
			}
			operator := parseFunction(c.file.cursorAt(i))
			head := operator.name.statementStart().through(operator.name)
			if operator.parameters.valid() && first(head, "__device__").valid() && !first(head, "__host__").valid() {
				operator.addAttributes(bothSides)
			}
		}
	}
}

func isUnevaluated(c cursor) bool {
	for c = c.enclosing(); c.is("(", "["); c = c.enclosing() {
		if c.prev().is("decltype", "sizeof", "noexcept", "typeof", "__typeof__") {
			return true
		}
	}
	return false
}

var redeclaration = lazy.Regexp(`^(?:.*new declaration is )?(__[\w ]+__) function.*(?:cannot overload|old declaration is) (__[\w ]+__) function`)

// joinDeclarations gives two declarations the sides of both, as nvcc does. Clang takes them for two functions.
func (p *pass) joinDeclarations(f finding) {
	earlier := slices.Concat(f.noted("previous declaration"), f.noted("conflicting __device__ function"))
	if len(earlier) == 0 || strings.Contains(f.text, "__global__") {
		return
	}
	latest, okLatest := functionAt(f.at)
	previous, okPrevious := functionAt(earlier[0])
	if !okLatest || !okPrevious || !f.isError && !p.areOneFunction(latest, previous) {
		return
	}
	sides := redeclaration().FindStringSubmatch(f.text)
	if sides == nil { // constexpr makes a function one for both sides
		sides = []string{"", "__host__", "__device__"}
	}
	if g := p.guestNamed(previous.name); g != nil {
		p.admit(latest, g.warning)
		return
	}
	if g := p.guestNamed(latest.name); g != nil {
		p.admit(previous, g.warning)
		return
	}
	if sides[1] == "__host__" && sides[2] == "__device__" {
		latest.addAttributes("device")
		return
	}
	for i, declaration := range []function{latest, previous} {
		p.widen(declaration, sides[1+i])
	}
}

// widen gives a function both sides. nvcc shows the host's compiler no body that was written for the device.
func (p *pass) widen(f function, side string) {
	switch {
	case side == "__host__ __device__":
	case side != "__host__" && !p.Device:
		p.admit(f, "")
	default:
		f.addAttributes(bothSides)
	}
}

// areOneFunction tells nvcc's redeclaration from the overloads in code that was written for clang.
func (p *pass) areOneFunction(latest, previous function) bool {
	switch {
	case p.isSystem(previous.name.file.path) || latest.hasBody() && previous.hasBody():
		return false
	case p.NVCC:
		return !hasOtherDefinition(latest, previous)
	}
	// A host function is often defined in another file, and a device function seldom.
	isDevice := func(f function) bool { return first(f.name.statementStart().through(f.name), "__device__").valid() }
	qualified := latest.name.prev().is("::")
	return latest.hasBody() && (qualified || !isDevice(latest)) && !hasOtherDefinition(latest, previous)
}

// hasOtherDefinition reports whether the pair's files define the function once for each side.
func hasOtherDefinition(latest, previous function) bool {
	signature := func(f function) string { return f.name.textThrough(f.parameters.partner()) }
	bodies := map[*token]bool{}
	for _, f := range []function{latest, previous} {
		for i, t := range f.name.file.tokens {
			if t.text != f.name.text() {
				continue
			}
			other := parseFunction(f.name.file.cursorAt(i))
			if other.hasBody() && signature(other) == signature(f) && scopeOf(other) == scopeOf(f) && t.branch == f.name.token().branch {
				bodies[&f.name.file.tokens[i]] = true
			}
		}
	}
	return len(bodies) > 1
}

// scopeOf tells apart the members of different classes.
func scopeOf(f function) string {
	return fmt.Sprint(f.name.enclosing().token().start, f.name.nameStart().textThrough(f.name))
}

// joinSpecialization gives both sides to a specialization and to its template.
func (p *pass) joinSpecialization(f finding) {
	for _, places := range f.noted("target attributes do not match") {
		specialization, okSpecialization := functionAt(f.at)
		template, okTemplate := functionAt(places)
		if okSpecialization && okTemplate {
			p.widen(specialization, "")
			p.widen(template, "")
		}
	}
}
