// Package layout finds types that the host and a device lay out differently,
// from the dumps of passes that run anyway.
//
// It would rather miss a difference than report one that is not there: a type
// that the dumps do not identify for certain is passed over.
package layout

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"goffload/linker"
)

// A Finding is a warning with its remedy.
type Finding struct {
	Where, Problem, Remedy string // Where may be empty
}

const (
	sameOnBothSides = "make its definition independent of macros that differ between the two, which 'goffload macros' lists; " +
		"for those of instruction sets, --goffload-host-macros=all makes them agree"
	useDouble      = "use double for what the host and the device share"
	longDoubleSize = "which is 16 bytes on the host and 8 on the device"
)

// Compare returns the differences in the types that device code uses.
func Compare(host, device *Dump, gpu bool) (findings []Finding) {
	for _, u := range device.uses {
		var finding Finding
		remedy := sameOnBothSides
		if u.longDouble && gpu {
			remedy = useDouble
			finding = Finding{u.where, fmt.Sprintf("device code uses '%s', with a member of type long double, %s", u.name, longDoubleSize), remedy}
		}
		if ours, theirs, differs := u.difference(host, device); differs {
			finding = Finding{u.where, fmt.Sprintf("'%s' has %v on the host, but %v on the device", ours.name, theirs, ours), remedy}
		}
		if finding.Problem != "" && !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	return findings
}

// difference reports one only if every record that the use could be differs.
func (u use) difference(host, device *Dump) (ours, theirs record, differs bool) {
	for _, name := range slices.Backward(device.scoped[u.name]) {
		// A name leaves out default arguments, and a use has none from a pack.
		_, written := unscoped(name)
		if known := strings.Join(u.arguments, ", "); !isPrefix(written, known) && !isPrefix(known, written) {
			continue
		}
		// Two records with one name are local to different functions.
		onDevice, onHost := device.records[name], host.records[name]
		if len(onDevice) != 1 || len(onHost) != 1 || onDevice[0] == onHost[0] {
			return ours, theirs, false
		}
		ours, theirs, differs = onDevice[0], onHost[0], true
	}
	return ours, theirs, differs
}

func isPrefix(arguments, all string) bool {
	return arguments == "" || strings.HasPrefix(all+",", arguments+",")
}

func (r record) String() string {
	var offsets []string
	for field := range strings.SplitSeq(r.offsets, ", ") {
		bits, _ := strconv.Atoi(field)
		offsets = append(offsets, strconv.FormatFloat(float64(bits)/8, 'f', -1, 64))
	}
	return fmt.Sprintf("size %d, alignment %d and fields at %s", r.size/8, r.align/8, strings.Join(offsets, ", "))
}

// LongDoubles finds that type outside records, in a CUDA device pass's IR: among a
// kernel's parameters, or as the type of an access that optimization left.
func LongDoubles(module []byte) (findings []Finding) {
	for _, name := range linker.Definitions(module) {
		signature := demangle.Filter(name)
		if at := strings.LastIndex(signature, "("); at >= 0 && strings.Contains(signature[at:], "long double*") {
			return []Finding{{"", fmt.Sprintf("'%s' takes a pointer to long double, %s", signature, longDoubleSize), useDouble}}
		}
	}
	if bytes.Contains(module, []byte(`!{!"long double", `)) {
		return []Finding{{"", "device code keeps a long double in memory, " + longDoubleSize, useDouble}}
	}
	return nil
}
