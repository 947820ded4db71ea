package nvidia

import (
	"cmp"
	"unsafe"

	"goffload/runtime/internal/device"
)

var (
	cuCtxGetStreamPriorityRange = entry("cuCtxGetStreamPriorityRange")
	cuEventCreate               = entry("cuEventCreate")
	cuEventDestroy              = entry("cuEventDestroy_v2")
	cuEventElapsedTime          = entry("cuEventElapsedTime")
	cuEventQuery                = entry("cuEventQuery")
	cuEventRecord               = entry("cuEventRecord")
	cuEventSynchronize          = entry("cuEventSynchronize")
	cuLaunchHostFunc            = entry("cuLaunchHostFunc")
	cuStreamAddCallback         = entry("cuStreamAddCallback")
	cuStreamCreateWithPriority  = entry("cuStreamCreateWithPriority")
	cuStreamDestroy             = entry("cuStreamDestroy_v2")
	cuStreamGetFlags            = entry("cuStreamGetFlags")
	cuStreamGetPriority         = entry("cuStreamGetPriority")
	cuStreamQuery               = entry("cuStreamQuery")
	cuStreamSynchronize         = entry("cuStreamSynchronize")
	cuStreamWaitEvent           = entry("cuStreamWaitEvent")
)

func (g *GPU) NewStream(flags uint32, priority int32) (device.Stream, error) {
	s, err := g.create(cuStreamCreateWithPriority, uintptr(flags), uintptr(priority))
	return device.Stream(s), err
}

func (g *GPU) DescribeStream(s device.Stream) (flags uint32, priority int32, err error) {
	err = cmp.Or(
		g.call(cuStreamGetFlags, uintptr(s), uintptr(unsafe.Pointer(&flags))),
		g.call(cuStreamGetPriority, uintptr(s), uintptr(unsafe.Pointer(&priority))),
	)
	return flags, priority, err
}

func (g *GPU) Priorities() (least, greatest int32, err error) {
	err = g.call(cuCtxGetStreamPriorityRange, uintptr(unsafe.Pointer(&least)), uintptr(unsafe.Pointer(&greatest)))
	return least, greatest, err
}

func (g *GPU) DestroyStream(s device.Stream) error { return g.call(cuStreamDestroy, uintptr(s)) }

func (g *GPU) FinishStream(s device.Stream, wait bool) error {
	return g.call(either(wait, cuStreamSynchronize, cuStreamQuery), uintptr(s))
}

func (g *GPU) Order(s device.Stream, e device.Event) error {
	return g.call(cuStreamWaitEvent, uintptr(s), uintptr(e), 0)
}

func (g *GPU) Call(s device.Stream, c device.Callback) error {
	return g.call(either(c.WithStatus, cuStreamAddCallback, cuLaunchHostFunc), uintptr(s), c.Function, c.Data, 0)
}

func (g *GPU) NewEvent(flags uint32) (device.Event, error) {
	e, err := g.create(cuEventCreate, uintptr(flags), 0)
	return device.Event(e), err
}

func (g *GPU) DestroyEvent(e device.Event) error { return g.call(cuEventDestroy, uintptr(e)) }

func (g *GPU) Record(e device.Event, s device.Stream) error {
	return g.call(cuEventRecord, uintptr(e), uintptr(s))
}

func (g *GPU) FinishEvent(e device.Event, wait bool) error {
	return g.call(either(wait, cuEventSynchronize, cuEventQuery), uintptr(e))
}

func (g *GPU) Elapsed(start, end device.Event) (milliseconds float32, err error) {
	err = g.call(cuEventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), uintptr(start), uintptr(end))
	return milliseconds, err
}
