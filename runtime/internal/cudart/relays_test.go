package cudart

import (
	"strings"
	"testing"

	"goffload/runtime/api"
)

func TestEveryRelayLeadsToTheDriver(t *testing.T) {
	for row := range strings.FieldsSeq(relays) {
		name := strings.FieldsFunc(row, func(r rune) bool { return r == '=' || r == ':' })[0]
		call, ok := api.Runtime.Find("cuda" + name)
		if !ok {
			call, ok = api.Own.Find(name)
		}
		r, found := FindRelay(call)
		if !ok || !found || Calls()[call.Name] != nil || len(r.edits) > 6 {
			t.Errorf("%s is in the table: %v; has a target: %v", row, ok, found)
		}
		for i, class := range []byte(call.Parameters) {
			if found && class != r.Target.Parameters[i] && (class != 'i' || r.Target.Parameters[i] != 'l' || i >= 6) {
				t.Errorf("%s takes %q, and %s takes %q", call.Name, call.Parameters, r.Target.Name, r.Target.Parameters)
			}
		}
	}
}
