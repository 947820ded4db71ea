package pch

import (
	"fmt"
	"slices"
	"strings"

	"goffload/driver/internal/lex"
)

// sides knows enough of CUDA's declarations to tell whether other people's headers leave anything behind in clang.
// It goes by names, so it takes an overload for all that share its name.
type sides struct {
	Pass
	tokenList
	// foreign has the functions that this pass's code may not call, and whether one is a template.
	foreign map[string]bool
	// suspect has the classes that have such a constructor, destructor or operator, and the variables that such code may not name.
	suspect     map[string]bool
	callable    map[string]bool
	namedByHost map[string]bool
}

func (s sides) mayCall(d declaration) bool {
	if s.Device {
		return d.device || d.constexpr && !d.host
	}
	return !d.isForDevice()
}

func (p Pass) checkSides(l tokenList) error {
	s, all := sides{p, l, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}}, l.outline()
	for _, d := range all {
		s.callable[d.name] = s.callable[d.name] || d.isFunction && s.mayCall(d)
	}
	for _, d := range all {
		s.learn(d)
	}
	for _, d := range all {
		if l[d.start].origin != other && l[min(d.end, len(l)-1)].origin != other {
			continue
		}
		if at, fault := s.check(d); fault != "" {
			return fmt.Errorf("%s: %s", fault, l.around(at))
		}
	}
	return nil
}

func (s sides) learn(d declaration) {
	isOthers := s.tokenList[d.start].origin == other
	switch head := s.tokenList[d.start:min(d.declarator, len(s.tokenList))]; {
	case !d.isFunction:
		if s.Device && isOthers && !d.device && !d.constexpr && !head.has("const", "typedef", "using", "enum", "struct", "class", "friend") && (d.class == "" || head.has("static")) {
			s.suspect[d.name] = true
		}
	case s.mayCall(d), s.is(d.end-1, "delete"):
	case isOthers && d.name == "operator" && d.class == "":
		for i := d.declarator; i < d.body; i++ {
			if lex.IsWord(s.at(i)) && !s.is(i+1, ",", ")") && !slices.Contains(plainWords, s.at(i)) {
				s.suspect[s.at(i)] = true
			}
		}
	case d.name == "operator" || d.name == d.class:
		s.suspect[d.class] = s.suspect[d.class] || d.class != "" && (isOthers || !s.callable[d.class])
	case isOthers || !s.callable[d.name]:
		s.foreign[d.name] = s.foreign[d.name] || d.isTemplate
	}
	if isOthers && (!d.isFunction || !d.isForDevice()) {
		for i := d.declarator + 1; i < d.end; i++ {
			s.namedByHost[s.at(i)] = s.namedByHost[s.at(i)] || s.at(i) != d.name
		}
	}
}

var plainWords = strings.Fields("operator const volatile unsigned signed bool char short int long float double void size_t std")

func (s sides) check(d declaration) (at int, fault string) {
	const forgotten = "clang may forget that the host names what the device has"
	tokens := s.tokenList[d.start:min(d.end, len(s.tokenList))]
	isOnDevice := func(t token) bool { return t.isAttribute && slices.Contains(deviceAttributes, t.text) }
	hasLambda, keepsLambda := false, false
	for i := d.declarator; i < d.end; i++ {
		hasLambda = hasLambda || s.isLambda(i)
		keepsLambda = keepsLambda || s.isLambda(i) && !s.isCalledAtOnce(i)
		if i > d.body && isOnDevice(s.tokenList[i]) && !d.isForDevice() && !d.isTemplate { // a variable or a lambda
			return i, forgotten
		}
	}
	// A template's errors arise where it is instantiated, which is at the source's end unless something needs its value or its type.
	isParsed := !d.isTemplate || d.constexpr || s.tokenList[d.start:min(d.declarator, len(s.tokenList))].has("auto")
	switch {
	case keepsLambda && s.IsRelative:
		return d.start, "the name of a lambda's type would have another path in it"
	case hasLambda && !d.isFunction, hasLambda && isParsed && tokens.launches():
		return d.start, mayDeferErrors
	case !d.isDefinition():
		if d.device && (s.namedByHost[d.name] || !d.isFunction && s.declaresSeveral(d)) && (d.isFunction && s.Relocatable || !d.isFunction && !s.isUnrecorded(s.tokenList[d.start:min(d.declarator, len(s.tokenList))])) {
			return d.start, forgotten
		}
	case isParsed && (d.isForBoth() || hasLambda && d.device && s.Device):
		for i := d.start; i < d.end; i++ {
			if s.mayBeWrong(i, d) {
				return i, mayDeferErrors
			}
		}
	}
	return 0, ""
}

func (l tokenList) launches() bool {
	for i := range l {
		if l.is(i, "thrust", "cub") || l.is(i, "<") && l.is(i+1, "<") && l.is(i+2, "<") {
			return true
		}
	}
	return false
}

func (s sides) declaresSeveral(d declaration) bool {
	for i := d.declarator; i < d.end; i++ {
		if s.is(i, ",") {
			return true
		} else if s.is(i, "(", "[", "{") {
			i = s.closing(i)
		}
	}
	return !lex.IsWord(d.name)
}

// deferring are the words that may bring an error on one side alone, as clang's calls of DiagIfDeviceCode, DiagIfHostCode and targetDiag show.
var deferring = strings.Fields(`throw try asm __asm __asm__ thread_local __thread extern shared __shared__ new delete typeid dynamic_cast
	__builtin_va_arg __builtin_va_start __builtin_alloca __int128 __int128_t __uint128_t __float128 _Float128 __bf16 _Float16 stdout stderr stdin`)

// harmless are the ends of names in namespace std that are types or traits, with no function behind them.
var harmless = strings.Fields("_t _v numeric_limits is_same enable_if conditional integral_constant")

func (s sides) mayBeWrong(i int, in declaration) bool {
	text := s.at(i)
	isTemplate, isForeign := s.foreign[text]
	switch {
	case !lex.IsWord(text), i == in.declarator-1:
		return false
	case slices.Contains(deferring, text), s.suspect[text], strings.HasPrefix(text, "__builtin_ia32"), text == "long" && s.is(i+1, "double"):
		return true
	case text == "static":
		return i > in.body && !s.is(i+1, "constexpr")
	case isForeign && !s.tokenList[i].isAttribute && (s.is(i+1, "(") || isTemplate && s.is(i+1, "<")):
		return true
	case s.Relocatable && s.is(i, "threadIdx", "blockIdx", "blockDim", "gridDim"):
		return true
	case s.Device && s.is(i-1, "::") && s.is(i-2, "std"):
		return !s.callable[text] && !strings.HasPrefix(text, "is_") && !slices.ContainsFunc(harmless, func(end string) bool { return strings.HasSuffix(text, end) })
	}
	// An array whose length may not be constant.
	isDeclared := (lex.IsWord(s.at(i-1)) || s.is(i-1, ">")) && !s.is(i-1, "return", "else") && s.is(i+1, "[")
	return isDeclared && i > in.body && slices.ContainsFunc(s.tokenList[i+1:min(s.closing(i+1), len(s.tokenList))], func(t token) bool { return t.text != strings.ToUpper(t.text) })
}
