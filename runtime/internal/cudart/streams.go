package cudart

import "C"

import "goffload/runtime/internal/device"

const (
	streamFlags = 1     // non-blocking
	eventFlags  = 1 | 2 // blocking synchronization, no timing
)

//export cudaStreamCreate
func cudaStreamCreate(out *uintptr) status { return cudaStreamCreateWithFlags(out, 0) }

//export cudaStreamCreateWithFlags
func cudaStreamCreateWithFlags(out *uintptr, flags uint32) status {
	return query(out, func(c *context) (uintptr, error) {
		if flags&^streamFlags != 0 {
			return 0, device.InvalidValue
		}
		stream, err := c.NewStream(flags)
		return uintptr(stream), err
	})
}

//export cudaStreamDestroy
func cudaStreamDestroy(stream uintptr) status {
	return onDevice(func(c *context) error { return c.DestroyStream(device.Stream(stream)) })
}

//export cudaStreamSynchronize
func cudaStreamSynchronize(stream uintptr) status {
	return onDevice(func(c *context) error { return c.FinishStream(device.Stream(stream), true) })
}

//export cudaStreamQuery
func cudaStreamQuery(stream uintptr) status {
	return onDevice(func(c *context) error { return c.FinishStream(device.Stream(stream), false) })
}

//export cudaStreamWaitEvent
func cudaStreamWaitEvent(stream, event uintptr, flags uint32) status {
	return onDevice(func(c *context) error {
		if flags != 0 { // the only flag is for graphs
			return device.InvalidValue
		}
		return c.Order(device.Stream(stream), device.Event(event))
	})
}

//export cudaEventCreate
func cudaEventCreate(out *uintptr) status { return cudaEventCreateWithFlags(out, 0) }

//export cudaEventCreateWithFlags
func cudaEventCreateWithFlags(out *uintptr, flags uint32) status {
	return query(out, func(c *context) (uintptr, error) {
		if flags&^eventFlags != 0 {
			return 0, device.InvalidValue
		}
		event, err := c.NewEvent(flags)
		return uintptr(event), err
	})
}

//export cudaEventDestroy
func cudaEventDestroy(event uintptr) status {
	return onDevice(func(c *context) error { return c.DestroyEvent(device.Event(event)) })
}

//export cudaEventRecord
func cudaEventRecord(event, stream uintptr) status {
	return onDevice(func(c *context) error { return c.Record(device.Event(event), device.Stream(stream)) })
}

//export cudaEventSynchronize
func cudaEventSynchronize(event uintptr) status {
	return onDevice(func(c *context) error { return c.FinishEvent(device.Event(event), true) })
}

//export cudaEventQuery
func cudaEventQuery(event uintptr) status {
	return onDevice(func(c *context) error { return c.FinishEvent(device.Event(event), false) })
}

//export cudaEventElapsedTime
func cudaEventElapsedTime(out *float32, start, end uintptr) status {
	return query(out, func(c *context) (float32, error) { return c.Elapsed(device.Event(start), device.Event(end)) })
}
