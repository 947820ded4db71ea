package polly

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"unsafe"

	"goffload/runtime/internal/device"
	"goffload/runtime/internal/libc"
)

// Constants of CL/cl.h.
const (
	clGPU, clAnyDevice                 = 4, 0xffffffff
	clBuildLog, clArgumentCount        = 0x1183, 0x1191
	clReadWrite, clTrue, clBufferWidth = 1, 1, 8
)

type opencl struct {
	library                libc.Library
	device, context, queue uintptr

	mu      sync.Mutex // a kernel holds its arguments, so launches take turns
	kernels map[[2]string]uintptr
	buffers map[uintptr]bool
}

//go:uintptrescapes
func (c *opencl) call(name string, args ...uintptr) error {
	return clError(name, int32(libc.Call(c.library.Symbol(name), args...)))
}

// create calls a function whose last argument receives its error.
//
//go:uintptrescapes
func (c *opencl) create(name string, args ...uintptr) (uintptr, error) {
	code := libc.Alloc(4, 8)
	defer libc.Free(code)
	object := libc.Call(c.library.Symbol(name), append(args, code)...)
	return object, clError(name, *libc.At[int32](code))
}

func clError(name string, code int32) error {
	if code != 0 {
		return fmt.Errorf("%s returned %d", name, code)
	}
	return nil
}

// openCL takes the first GPU of any platform, or else the first device of any kind.
var openCL = sync.OnceValues(func() (c *opencl, err error) {
	c = &opencl{kernels: map[[2]string]uintptr{}, buffers: map[uintptr]bool{}}
	if c.library, err = libc.Open("libOpenCL.so.1"); err != nil {
		return nil, fmt.Errorf("OpenCL is not installed (%w)", err)
	}
	var platforms [16]uintptr
	_ = c.call("clGetPlatformIDs", uintptr(len(platforms)), uintptr(unsafe.Pointer(&platforms)), 0) // with none, no device is found
	for _, kind := range []uintptr{clGPU, clAnyDevice} {
		for _, platform := range platforms {
			if platform == 0 || c.call("clGetDeviceIDs", platform, kind, 1, uintptr(unsafe.Pointer(&c.device)), 0) != nil {
				continue
			}
			if c.context, err = c.create("clCreateContext", 0, 1, uintptr(unsafe.Pointer(&c.device)), 0, 0); err == nil {
				c.queue, err = c.create("clCreateCommandQueue", c.context, c.device, 0)
			}
			return c, err
		}
	}
	return nil, errors.New("OpenCL has no device; install a driver, such as PoCL")
})

var isPTX = regexp.MustCompile(`(?m)^\s*\.target\s+sm_`)

// kernel takes PTX, which NVIDIA's OpenCL accepts as a binary, or OpenCL C.
func (c *opencl) kernel(image, name string) (kernel uintptr, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kernel = c.kernels[[2]string{image, name}]; kernel != 0 {
		return kernel, nil
	}
	text, size, program := libc.NewString(image), len(image), uintptr(0)
	defer libc.Free(text)
	if isPTX.MatchString(image) {
		program, err = c.create("clCreateProgramWithBinary", c.context, 1, uintptr(unsafe.Pointer(&c.device)),
			uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(&text)), 0)
	} else {
		program, err = c.create("clCreateProgramWithSource", c.context, 1, uintptr(unsafe.Pointer(&text)), 0)
	}
	if err != nil {
		return 0, fmt.Errorf("%w; only NVIDIA's OpenCL takes PTX, and polly_initContextCUDA runs it on any machine", err)
	}
	if err := c.call("clBuildProgram", program, 0, 0, 0, 0, 0); err != nil {
		log := make([]byte, 1<<20)
		_ = c.call("clGetProgramBuildInfo", program, c.device, clBuildLog, uintptr(len(log)), uintptr(unsafe.Pointer(&log[0])), 0) // or it stays empty
		return 0, fmt.Errorf("%w:\n%s", err, bytes.TrimRight(log, "\x00"))
	}
	kernel, err = c.create("clCreateKernel", program, uintptr(unsafe.Pointer(libc.CString(name))))
	c.kernels[[2]string{image, name}] = kernel
	return kernel, cmp.Or(err, c.call("clReleaseProgram", program))
}

func (c *opencl) allocate(size uint64) (uintptr, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	buffer, err := c.create("clCreateBuffer", c.context, clReadWrite, uintptr(size), 0)
	c.buffers[buffer] = true
	return buffer, err
}

func (c *opencl) free(buffer uintptr) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.buffers, buffer)
	return c.call("clReleaseMemObject", buffer)
}

func (c *opencl) copy(buffer, host uintptr, size uint64, direction device.Direction) error {
	name := map[device.Direction]string{device.HostToDevice: "clEnqueueWriteBuffer", device.DeviceToHost: "clEnqueueReadBuffer"}[direction]
	return c.call(name, c.queue, buffer, clTrue, 0, uintptr(size), host, 0, 0, 0)
}

// launch reads a pointer to each argument, and then one to each size. For an array
// Polly gives the size of an element, which is not that of the buffer's handle.
func (c *opencl) launch(kernel uintptr, l device.Launch) error {
	const invalidSize = -51
	c.mu.Lock()
	defer c.mu.Unlock()
	var count uint32
	if err := c.call("clGetKernelInfo", kernel, clArgumentCount, 4, uintptr(unsafe.Pointer(&count)), 0); err != nil {
		return err
	}
	pointers, set := libc.Slice[uintptr](l.Pointers, 2*int(count)), c.library.Symbol("clSetKernelArg")
	for i, value := range pointers[:count] {
		code := int32(libc.Call(set, kernel, uintptr(i), uintptr(*libc.At[uint32](pointers[int(count)+i])), value))
		if code == invalidSize && c.buffers[*libc.At[uintptr](value)] {
			code = int32(libc.Call(set, kernel, uintptr(i), clBufferWidth, value))
		}
		if code != 0 {
			return fmt.Errorf("argument %d: %w", i, clError("clSetKernelArg", code))
		}
	}
	var global, local [3]uint64
	for i := range 3 {
		global[i], local[i] = uint64(l.Grid[i])*uint64(l.Block[i]), uint64(l.Block[i])
	}
	return c.call("clEnqueueNDRangeKernel", c.queue, kernel, 3, 0, uintptr(unsafe.Pointer(&global)), uintptr(unsafe.Pointer(&local)), 0, 0, 0)
}

func (c *opencl) finish() error { return c.call("clFinish", c.queue) }
