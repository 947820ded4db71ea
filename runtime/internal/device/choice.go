package device

import "goffload/runtime/internal/libc"

// A Choice is a value of GOFFLOAD_DEVICE.
type Choice string

// The choices.
const (
	Automatic Choice = ""
	OnlyCPU   Choice = "cpu"
	OnlyCUDA  Choice = "cuda"
)

// Chosen returns the back end that the environment asks for.
func Chosen() (Choice, error) {
	switch c := Choice(libc.Getenv("GOFFLOAD_DEVICE")); c {
	case Automatic, OnlyCPU, OnlyCUDA:
		return c, nil
	default:
		return c, InitializationFailed.Explain("GOFFLOAD_DEVICE is %q; set it to cpu or cuda, or unset it", c)
	}
}
