package cu

import (
	"errors"
	"fmt"
)

// A Code is an error as cudaError_t numbers it. CUresult agrees.
type Code int32

// The codes that the runtime itself returns.
const (
	InvalidValue         Code = 1
	OutOfMemory          Code = 2
	InitializationFailed Code = 3
	ShuttingDown         Code = 4
	InvalidConfiguration Code = 9
	InvalidPitch         Code = 12
	InvalidSymbol        Code = 13
	InvalidChannels      Code = 20
	InvalidDirection     Code = 21
	InvalidFilter        Code = 26
	InvalidNormalization Code = 27
	InsufficientDriver   Code = 35
	InvalidFunction      Code = 98
	NoDevice             Code = 100
	InvalidDevice        Code = 101
	InvalidImage         Code = 200
	InvalidContext       Code = 201
	NoImageForDevice     Code = 209
	UnsupportedLimit     Code = 215
	InvalidPTX           Code = 218
	FileNotFound         Code = 301
	OperatingSystem      Code = 304
	InvalidHandle        Code = 400
	IllegalState         Code = 401
	LossyQuery           Code = 402
	NotFound             Code = 500
	NotReady             Code = 600
	IllegalAddress       Code = 700
	OutOfResources       Code = 701
	PeerAlreadyReached   Code = 704
	PeerNotReached       Code = 705
	ContextDestroyed     Code = 709
	AssertionFailed      Code = 710
	AlreadyRegistered    Code = 712
	NotRegistered        Code = 713
	StackOverflow        Code = 714
	IllegalInstruction   Code = 715
	LaunchFailed         Code = 719
	GridTooLarge         Code = 720
	NotPermitted         Code = 800
	NotSupported         Code = 801
	CaptureUnsupported   Code = 900
	CaptureInvalidated   Code = 901
	CaptureMerge         Code = 902
	CaptureUnmatched     Code = 903
	CaptureUnjoined      Code = 904
	CaptureIsolation     Code = 905
	CaptureImplicit      Code = 906
	CapturedEvent        Code = 907
	CaptureWrongThread   Code = 908
	UpdateFailed         Code = 910
	InvalidClusterSize   Code = 912
	Unknown              Code = 999
)

func (c Code) Error() string { return fmt.Sprintf("CUDA error %d", int32(c)) }

// An Explained error has a cause that its code does not convey. An ABI that can
// return only the code prints the cause.
type Explained struct {
	Code  Code
	Cause string
}

// Explain returns a code with its cause and, where there is one, its remedy.
func (c Code) Explain(format string, args ...any) error {
	return &Explained{c, fmt.Sprintf(format, args...)}
}

func (e *Explained) Error() string { return e.Cause }
func (e *Explained) Unwrap() error { return e.Code }

// CodeOf returns the code of an error, which is zero for nil.
func CodeOf(err error) Code {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[Code](err); ok {
		return code
	}
	return Unknown
}
