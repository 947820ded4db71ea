package steps

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"goffload/driver/internal/job"
	"goffload/linker"
)

// readPTX returns PTX in which only math is undefined, and that math. lack
// ends the error for anything else.
func readPTX(path, lack string) (text []byte, math []string, err error) {
	if text, err = os.ReadFile(path); err != nil {
		return nil, nil, err
	}
	math, others := linker.Unresolved(text)
	if len(others) == 0 {
		return text, math, nil
	}
	for i, name := range others {
		others[i] = demangle.Filter(name)
	}
	return nil, nil, fmt.Errorf("device code uses %s, which %s", strings.Join(others, ", "), lack)
}

// CheckResolved copies finished PTX, unless something in it is undefined. Without
// ptxas, nothing else would notice.
type CheckResolved struct{ Lack string }

func (s CheckResolved) Run(_ context.Context, _ *job.Shell, inputs, outputs []string) error {
	text, _, err := readPTX(inputs[0], s.Lack)
	if err != nil {
		return err
	}
	return write(outputs[0], text)
}
