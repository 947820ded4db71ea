package pch

import (
	"slices"
	"strings"

	"goffload/driver/internal/lex"
)

// A declaration is one in a namespace or a class. Its tokens run from start to end, which is its semicolon or the brace that ends its body.
type declaration struct {
	start, declarator, body, end int // body is end if it has none
	name, class                  string
	isFunction, isTemplate       bool
	// What its attributes and specifiers say. A kernel is the device's.
	host, device, constexpr bool
}

func (d declaration) isForBoth() bool {
	return d.host && d.device || d.constexpr && !d.host && !d.device
}
func (d declaration) isForDevice() bool  { return d.device && !d.host }
func (d declaration) isDefinition() bool { return d.isFunction && d.body < d.end }

// outline returns the declarations in order. What it cannot make sense of comes out as a variable's.
func (l tokenList) outline() (all []declaration) {
	type scope struct {
		class      string
		isTemplate bool
	}
	scopes := []scope{{}}
	for i := 0; i < len(l); i++ {
		within := scopes[len(scopes)-1]
		if l.is(i, "}", ";") {
			if l.is(i, "}") && len(scopes) > 1 {
				scopes = scopes[:len(scopes)-1]
			}
			continue
		}
		d := declaration{start: i, declarator: l.declarator(i), class: within.class}
		head := l[i:min(d.declarator, len(l))]
		d.isTemplate = within.isTemplate || l.isTemplate(i, d.declarator)
		if i = d.declarator; l.is(i, "{") && !head.has("enum") && (head.has("namespace", "struct", "class", "union") || strings.HasPrefix(l.at(i-1), `"`)) {
			scopes = append(scopes, scope{head.className(), d.isTemplate})
			continue
		}
		d.isFunction = l.isFunction(i) && !head.has("typedef", "using", "static_assert")
		d.body, d.end = l.extent(i, d.isFunction)
		if d.name = l.at(i - 1); l.is(i, "operator") {
			d.name = "operator"
		} else if l.is(i, "(") && l.is(i+1, "*", "&") {
			d.name = l.at(i + 2)
		}
		for _, t := range l[d.start:min(d.body, len(l))] {
			d.host = d.host || t.isAttribute && (t.text == "host" || t.text == "__host__")
			d.device = d.device || t.isAttribute && slices.Contains(deviceAttributes, t.text)
		}
		d.constexpr = head.has("constexpr", "consteval") || l.is(d.end-1, "default")
		if all, i = append(all, d), d.end; d.body == d.end && l.is(i, "}") && i > d.start { // it ends the scope too
			i--
		}
	}
	return all
}

var deviceAttributes = []string{"device", "__device__", "constant", "__constant__", "global", "__global__"}

func (l tokenList) isTemplate(from, to int) bool {
	for i := from; i < to; i++ {
		if l.is(i, "template") && l.is(i+1, "<") && !l.is(i+2, ">") {
			return true
		}
	}
	return false
}

// className takes the head of a class's definition.
func (l tokenList) className() (name string) {
	for i, angles, isNamed := 0, 0, false; i < len(l); i++ {
		switch text := l.at(i); {
		case text == "<":
			angles++
		case text == ">":
			angles--
		case text == "(" || text == "[":
			i = l.closing(i)
		case angles > 0:
		case l.is(i, "struct", "class", "union"):
			isNamed = true
		case isNamed && text == ":":
			return name
		case isNamed && lex.IsWord(text) && text != "final":
			name = text
		}
	}
	return name
}

// extent returns where a declaration's body begins and where it ends, given its declarator.
func (l tokenList) extent(i int, isFunction bool) (body, end int) {
	for initializes := false; i < len(l) && !l.is(i, ";", "}"); i++ {
		initializes = initializes || l.is(i, ":") && l.is(i-1, ")", "noexcept")
		if isFunction && l.is(i, "{") && (!initializes || l.is(i-1, ")", "}", ".")) {
			return i, l.closing(i)
		}
		if l.is(i, "(", "[", "{") {
			i = l.closing(i)
		}
	}
	return i, i
}
