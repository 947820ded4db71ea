package device

import (
	"bytes"
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"goffload/bundler/cpuimage"
	"goffload/bundler/fatbin"
	"goffload/runtime/internal/cu"
	"goffload/runtime/internal/libc"
)

// An Image is device code as a program carries it, in one of two forms.
type Image struct {
	Fatbinary []byte // CUDA's
	Bare      []byte // a shared object for the CPU, a cubin, or PTX
	// Variables are the fatbinary's. Devices that load it from one address share those that are managed.
	Variables []string
}

// A Module is an image loaded on a device.
type Module struct {
	device *Device
	handle uintptr
	image  []byte // the driver may load kernels from it later

	library *library // if it has managed variables
	managed []string
}

func (d *Device) Load(image Image) (m *Module, err error) {
	m = &Module{device: d, image: image.Fatbinary}
	switch {
	case image.Bare != nil:
		return m, m.loadBare(image.Bare)
	case d.IsGPU:
		err = m.loadOnGPU()
	case len(image.Variables) > 0: // a second load could mean a second compile
		err = m.loadShared(&image.Fatbinary[0])
	default:
		_, err = m.load()
	}
	if err != nil {
		return nil, err
	}
	if m.managed = m.managedAmong(image.Variables); m.HasManaged() && m.library == nil {
		m.Unload()
		err = m.loadShared(&image.Fatbinary[0])
	}
	return m, err
}

func (m *Module) loadBare(code []byte) error {
	isELF := bytes.HasPrefix(code, []byte("\x7fELF"))
	if m.device.IsGPU && !isELF {
		code = m.device.relabel(code)
	}
	if m.image = code; m.device.IsGPU || !isELF {
		m.image = append(bytes.Clone(code), 0)
	}
	log, err := m.load()
	if err != nil && m.device.IsGPU {
		return cu.CodeOf(err).Explain("NVIDIA's driver refused it (%v): %s", err, cmp.Or(log, "it gave no reason"))
	}
	return err
}

// loadOnGPU keeps goffload's entry from the driver.
func (m *Module) loadOnGPU() error {
	entries, _, err := fatbin.Decode(m.image)
	if err != nil {
		return cu.InvalidImage.Explain("%v", err)
	}
	own, err := cpuimage.Find(entries)
	switch {
	case err != nil:
		return cu.InvalidImage.Explain("%v", err)
	case own != nil && own.GPURefusal != "":
		return cu.NoImageForDevice.Explain("%s, or run with GOFFLOAD_DEVICE=cpu", own.GPURefusal)
	}
	if m.image, err = fatbin.Without(m.image, fatbin.Goffload); err != nil {
		return cu.InvalidImage.Explain("%v", err)
	}
	if relabelled, err := m.device.adapt(entries); relabelled != nil {
		m.image = relabelled
	} else if err != nil && len(m.image) == fatbin.HeaderSize {
		return cu.NoImageForDevice.Explain("%v", err)
	}
	if log, err := m.load(); err != nil {
		return cu.CodeOf(err).Explain("NVIDIA's driver refused its image (%v): %v",
			err, cmp.Or(m.device.Accepts(entries), errors.New(cmp.Or(log, "it gave no reason"))))
	}
	if libc.Tracing() {
		var held []string
		for _, e := range entries {
			if name := map[fatbin.Kind]string{fatbin.PTX: "PTX", fatbin.Cubin: "cubin"}[e.Kind]; name != "" {
				held = append(held, e.Arch()+" "+name)
			}
		}
		libc.Report("load a fatbinary with %s", strings.Join(held, ", "))
	}
	return nil
}

func (m *Module) load() (log string, err error) {
	buffer := make([]byte, 4096)
	var pinner runtime.Pinner
	pinner.Pin(&buffer[0])
	defer pinner.Unpin()
	options := [...]cu.JITOption{cu.JITErrorLog, cu.JITErrorLogSize}
	values := [...]uintptr{uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer))}
	err = m.device.Do(func() error {
		return cu.API.ModuleLoad(&m.handle, &m.image[0], uint32(len(options)), cu.Some(&options[0]), cu.Some(&values[0]))
	})
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return strings.TrimSpace(string(text)), err
}

// Unload has no use for an error: at exit the driver may be gone already.
func (m *Module) Unload() {
	if m.library == nil {
		_ = m.device.Do(func() error { return cu.API.ModuleUnload(m.handle) })
		return
	}
	libraries.Lock()
	defer libraries.Unlock()
	m.library.release()
}

// Variable, like Kernel, returns cu.NotFound for an unknown name.
func (m *Module) Variable(name string) (address uintptr, size uint64, err error) {
	get, from := cu.API.ModuleGetGlobal, m.handle
	if slices.Contains(m.managed, name) {
		get, from = cu.API.LibraryGetManaged, m.library.handle
	}
	err = m.device.Do(func() error { return get(cu.Some(&address), cu.Some(&size), from, libc.CString(name)) })
	return address, size, err
}

func (m *Module) Kernel(name string) (k Kernel, err error) {
	k.device = m.device
	err = m.device.Do(func() error { return cu.API.ModuleGetFunction(&k.Handle, m.handle, libc.CString(name)) })
	return k, err
}

// A library is an image that is loaded for all devices at once, which then share its managed variables.
// Modules that are loaded one by one would each have their own.
type library struct {
	handle uintptr
	origin *byte  // the program's copy of the image
	image  []byte // the driver compiles from it for each device
	users  int
}

var libraries = struct {
	sync.Mutex
	byOrigin map[*byte]*library
}{byOrigin: map[*byte]*library{}}

func (m *Module) HasManaged() bool { return len(m.managed) > 0 }

func (m *Module) managedAmong(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		address, _, err := m.Variable(name)
		if err != nil { // it is reported when it is used
			return true
		}
		l, err := m.device.Locate(address)
		return err != nil || l.Kind != Managed
	})
}

// loadShared makes the module its device's part of a library.
func (m *Module) loadShared(origin *byte) error {
	libraries.Lock()
	defer libraries.Unlock()
	return m.device.Do(func() error {
		l := libraries.byOrigin[origin]
		if l == nil {
			l = &library{origin: origin, image: m.image}
			if err := cu.API.LibraryLoad(&l.handle, &l.image[0], 0, 0, 0, cu.Some(new(cu.ImageIsPreserved)), cu.Some(new(uintptr(1))), 1); err != nil {
				return err
			}
			libraries.byOrigin[l.origin] = l
		}
		l.users++
		if err := cu.API.LibraryGetModule(&m.handle, l.handle); err != nil {
			l.release()
			return err
		}
		m.library = l
		return nil
	})
}

// release is called with libraries locked.
func (l *library) release() {
	if l.users--; l.users == 0 {
		delete(libraries.byOrigin, l.origin)
		_ = cu.API.LibraryUnload(l.handle) // at exit the driver may be gone already
	}
}
