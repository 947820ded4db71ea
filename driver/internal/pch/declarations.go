package pch

import (
	"fmt"
	"slices"
	"strings"

	"goffload/driver/internal/lex"
)

type tokenList []token

// at is empty past either end.
func (l tokenList) at(i int) string {
	if i < 0 || i >= len(l) {
		return ""
	}
	return l[i].text
}

func (l tokenList) is(i int, texts ...string) bool { return slices.Contains(texts, l.at(i)) }

func (l tokenList) has(texts ...string) bool {
	return slices.ContainsFunc(l, func(t token) bool { return slices.Contains(texts, t.text) })
}

// closing returns the bracket that matches an opening one.
func (l tokenList) closing(i int) int {
	for depth := 0; i < len(l); i++ {
		if l.is(i, "(", "[", "{") {
			depth++
		} else if l.is(i, ")", "]", "}") {
			depth--
		}
		if depth <= 0 {
			break
		}
	}
	return i
}

func (l tokenList) around(i int) string {
	var words []string
	for _, t := range l[max(0, i-4):min(len(l), i+16)] {
		words = append(words, t.text)
	}
	return strings.Join(words, " ")
}

func (p Pass) checkDeclarations(l tokenList) error {
	for i, t := range l {
		fault := ""
		switch {
		case t.text == "__attribute__" || t.text == "__declspec" || t.text == "[" && l.is(i+1, "["):
			fault = p.checkAttributes(l, i)
		case t.origin != other:
		case p.IsRelative && l.is(i, "__builtin_FILE", "__builtin_source_location", "source_location"):
			fault = "a header would have another name"
		case !p.CUDA && (l.isLambda(i) || l.is(i, ")") && l.isDefinition(i)):
			fault = mayDeferErrors
		}
		if fault != "" {
			return fmt.Errorf("%s: %s", fault, l.around(i))
		}
	}
	if p.CUDA && slices.ContainsFunc(l, func(t token) bool { return t.origin == other }) {
		return p.checkSides(l)
	}
	return nil
}

const mayDeferErrors = "clang may forget a function's deferred errors"

// isLambda reports whether a token may end a lambda's captures.
func (l tokenList) isLambda(i int) bool {
	return l.is(i, "]") && !l.is(i-1, "]") && !l.is(i-2, "operator", "new", "delete") && l.is(i+1, "(", "{", "<", "->", "mutable") && !isSubscript(l, i)
}

// isCalledAtOnce takes the end of a lambda's captures. The type of one like [] { ... }() can reach no template.
func (l tokenList) isCalledAtOnce(i int) bool {
	if l.is(i+1, "(") && l.is(i+2, ")") {
		i += 2
	}
	return l.is(i+1, "{") && l.is(l.closing(i+1)+1, "(")
}

// isSubscript reports whether a closing bracket surely ends no lambda's captures.
func isSubscript(l tokenList, i int) bool {
	for depth := 0; i > 0; i-- {
		if l.is(i, "]") {
			depth++
		} else if l.is(i, "[") {
			depth--
		}
		if depth == 0 {
			break
		}
	}
	return l.is(i-1, "]") || lex.IsWord(l.at(i-1)) && !l.is(i-1, "return", "co_return", "co_yield", "co_await", "throw", "else", "do")
}

// isDefinition reports whether a body follows the bracket that ends a list of parameters.
func (l tokenList) isDefinition(i int) bool {
	for i++; i < len(l) && !l.is(i, "{", ";", ",", ")", "=", "}"); i++ {
		if l.is(i, ":", "->", "requires") && !l.is(i-1, "public", "private", "protected") {
			return true // at most a declaration is taken for a definition
		}
		if l.is(i, "(", "[") {
			i = l.closing(i)
		}
	}
	return l.is(i, "{")
}

// checkAttributes takes the start of a list of them, and marks its tokens. Other people's variables are left to checkSides.
func (p Pass) checkAttributes(l tokenList, i int) (fault string) {
	end := l.closing(i + 1)
	list := l[i:min(end, len(l))]
	for at := range list {
		list[at].isAttribute = true
	}
	switch {
	case l[i].origin == own:
		return ""
	case list.has("section", "__section__", "allocate"):
		return "clang would forget what a section holds"
	case !p.CUDA, l[i].origin == other, !list.has(deviceAttributes...):
		return ""
	}
	after := l.declarator(end + 1)
	if l.isFunction(after) || p.isUnrecorded(l.declaration(i, after)) || l.isInDeviceFunction(i) {
		return ""
	}
	return "clang may forget that the host names what the device has"
}

// declarator returns the first token from here on that shows whether a function or a variable is declared.
func (l tokenList) declarator(i int) int {
	for angles := 0; i < len(l) && !l.is(i, ";", "{", "}"); i++ {
		switch text := l.at(i); {
		case text == "operator":
			return i
		case l.is(i, "<", ">", "=", "!") && l.is(i+1, "=") && angles > 0:
			i++
		case text == "<":
			angles++
		case text == ">":
			angles--
		case text == "[" && l.is(i+1, "["), text == "(" && l.is(i-1, "__attribute__", "__declspec", "alignas", "decltype", "explicit"):
			i = l.closing(i)
		case angles <= 0 && l.is(i, "(", "[", "=", ","):
			return i
		case text == "(":
			if l.is(l.closing(i)+1, "{", "const", "noexcept") { // a < was a comparison
				return i
			}
			i = l.closing(i)
		}
	}
	return i
}

func (l tokenList) isFunction(declarator int) bool {
	if l.is(declarator, "(") && l.is(declarator+1, "*", "&") { // a function that returns a pointer to one, or such a pointer
		return l.is(declarator+3, "(")
	}
	return l.is(declarator, "(", "operator")
}

// declaration returns the tokens of the one that i is in, up to end.
func (l tokenList) declaration(i, end int) tokenList {
	for i > 0 && !l.is(i-1, ";", "{", "}") {
		i--
	}
	return l[i:min(end, len(l))]
}

// isInDeviceFunction reports whether a token is directly in the body of one, where the host can name nothing.
func (l tokenList) isInDeviceFunction(i int) bool {
	for depth := 0; i > 0 && depth >= 0; {
		if i--; l.is(i, "}") {
			depth++
		} else if l.is(i, "{") {
			depth--
		}
	}
	head := l.declaration(i, i)
	return l.is(i-1, ")") && head.has("device") && !head.has("host")
}

// isUnrecorded reports whether the host's use of a variable changes nothing. On the device, clang takes a
// constant that does not say __constant__ for one of both sides. The host registers all but inline variables anyway.
func (p Pass) isUnrecorded(declaration tokenList) bool {
	switch {
	case declaration.has("extern", "shared", "__shared__"):
		return true
	case !p.Device:
		return !declaration.has("inline")
	case declaration.has("constant", "__constant__"):
		return false
	}
	return declaration.has("constexpr") || declaration.has("const") && !declaration.has("*", "&")
}
