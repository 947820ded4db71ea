package libc

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <sys/mman.h>

struct extent { uintptr_t base, start, end; };

static int widen(struct dl_phdr_info *object, size_t size, void *data) {
  struct extent *e = data;
  for (int i = 0; object->dlpi_addr == e->base && i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD) continue;
    if (!e->start) e->start = e->base + segment->p_vaddr;
    e->end = e->base + segment->p_vaddr + segment->p_memsz;
  }
  return e->start != 0;
}

static struct extent extent(void *library) {
  struct link_map *map;
  struct extent e = {dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_addr : 0, 0, 0};
  dl_iterate_phdr(widen, &e);
  return e;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"unsafe"

	"goffload/runtime/internal/ranges"
)

// A Library is an open shared object. The zero Library is the global scope.
type Library struct {
	handle unsafe.Pointer
	file   int // the descriptor that holds it, if above zero
}

// Open loads a library by name. Like everything here it runs on the calling
// thread, which may be inside a constructor and hold the loader's lock.
func Open(name string) (Library, error) { return open(name, 0) }

// Loaded returns a library only if the process has it already.
func Loaded(name string) (Library, error) { return open(name, C.RTLD_NOLOAD) }

func open(name string, flags C.int) (Library, error) {
	runtime.LockOSThread() // for dlerror
	defer runtime.UnlockOSThread()
	if handle := C.dlopen(cString(name), C.RTLD_NOW|C.RTLD_LOCAL|flags); handle != nil {
		return Library{handle: handle}, nil
	}
	return Library{}, errors.New(C.GoString(C.dlerror()))
}

// Debuggers read an image through its descriptor, so that stays open, but only
// for so many images: a program may have more of them than descriptors.
const maxOpenImages = 64

var imagesLoaded, imagesOpen atomic.Int64

// MemoryFile returns the descriptor of a new file that is on no disk, or -1.
func MemoryFile(name string) (int, error) {
	descriptor, err := C.memfd_create(cString(name), C.MFD_CLOEXEC)
	if descriptor < 0 {
		return -1, fmt.Errorf("memfd_create: %w", err)
	}
	return int(descriptor), nil
}

// OpenImage loads a shared object from memory.
func OpenImage(image []byte) (Library, error) {
	pid, err := os.Readlink("/proc/self")
	if err != nil {
		return Library{}, err
	}
	file, err := MemoryFile("goffload-image")
	if err != nil {
		return Library{}, err
	}
	var library Library
	if err = writeAll(file, image); err == nil {
		library, err = Open(fmt.Sprintf("/proc/%s/fd/%s%d", pid, distinctNothing(imagesLoaded.Add(1)), file))
	}
	if err == nil && imagesOpen.Load() < maxOpenImages {
		imagesOpen.Add(1)
		library.file = file
	} else {
		_ = syscall.Close(file) // its contents no longer matter
	}
	return library, err
}

func writeAll(file int, data []byte) error {
	for len(data) > 0 {
		n, err := syscall.Write(file, data)
		if err != nil {
			return fmt.Errorf("writing an image to memory: %w", err)
		}
		data = data[n:]
	}
	return nil
}

// distinctNothing spells n in path components that lead nowhere. The loader
// knows a library by its path, and descriptors are reused.
func distinctNothing(n int64) string {
	return strings.NewReplacer("0", "/", "1", "./").Replace(fmt.Sprintf("%b", n))
}

// Symbol returns the address of a symbol, or zero.
func (l Library) Symbol(name string) uintptr { return uintptr(C.dlsym(l.handle, cString(name))) }

// Extent returns the addresses of the library's code and data.
func (l Library) Extent() ranges.Range {
	e := C.extent(l.handle)
	return ranges.Range{Start: uintptr(e.start), End: uintptr(e.end)}
}

// Close unloads the library.
func (l Library) Close() {
	C.dlclose(l.handle)
	if l.file > 0 {
		imagesOpen.Add(-1)
		_ = syscall.Close(l.file) // as above
	}
}
