package cudart

import "C"

import "goffload/runtime/internal/device"

const eventFlags = 1 | 2 // blocking synchronization, no timing

//export cudaStreamCreate
func cudaStreamCreate(out *uintptr) status { return cudaStreamCreateWithFlags(out, 0) }

//export cudaStreamCreateWithFlags
func cudaStreamCreateWithFlags(out *uintptr, flags uint32) status {
	return cudaStreamCreateWithPriority(out, flags, 0)
}

//export cudaStreamCreateWithPriority
func cudaStreamCreateWithPriority(out *uintptr, flags uint32, priority int32) status {
	return query(out, func(c *context) (uintptr, error) {
		if flags&^device.NonBlocking != 0 {
			return 0, device.InvalidValue
		}
		stream, err := c.NewStream(flags, priority)
		return uintptr(stream), err
	})
}

//export cudaStreamGetFlags
func cudaStreamGetFlags(stream uintptr, out *uint32) status {
	return query(out, func(c *context) (uint32, error) {
		flags, _, err := c.DescribeStream(device.Stream(stream))
		return flags, err
	})
}

//export cudaStreamGetPriority
func cudaStreamGetPriority(stream uintptr, out *int32) status {
	return query(out, func(c *context) (int32, error) {
		_, priority, err := c.DescribeStream(device.Stream(stream))
		return priority, err
	})
}

//export cudaDeviceGetStreamPriorityRange
func cudaDeviceGetStreamPriorityRange(least, greatest *int32) status {
	return onDevice(func(c *context) error {
		low, high, err := c.Priorities()
		optional(least, low)
		optional(greatest, high)
		return err
	})
}

func call(stream uintptr, callback device.Callback, flags uint32) status {
	return onDevice(func(c *context) error {
		if callback.Function == 0 || flags != 0 {
			return device.InvalidValue
		}
		return c.Call(device.Stream(stream), callback)
	})
}

//export cudaStreamAddCallback
func cudaStreamAddCallback(stream, function, data uintptr, flags uint32) status {
	return call(stream, device.Callback{Function: function, Data: data, WithStatus: true}, flags)
}

//export cudaLaunchHostFunc
func cudaLaunchHostFunc(stream, function, data uintptr) status {
	return call(stream, device.Callback{Function: function, Data: data}, 0)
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

//export cudaEventRecordWithFlags
func cudaEventRecordWithFlags(event, stream uintptr, flags uint32) status {
	if flags != 0 { // the only flag is for graphs
		return finish(device.InvalidValue)
	}
	return cudaEventRecord(event, stream)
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

//export cudaEventElapsedTime_v2
func cudaEventElapsedTime_v2(out *float32, start, end uintptr) status {
	return cudaEventElapsedTime(out, start, end)
}
