package libc

/*
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <stdlib.h>

// Returns the loader's record of the object that has an address. That also serves as a handle.
static void *object_at(uintptr_t address) {
  Dl_info info;
  void *map = NULL;
  return dladdr1((void *)address, &info, &map, RTLD_DL_LINKMAP) ? map : NULL;
}

static void *own_object(void) { return object_at((uintptr_t)own_object); }

static Dl_serinfo *search_path(void *object) {
  Dl_serinfo size, *path;
  if (!object || dlinfo(object, RTLD_DI_SERINFOSIZE, &size) != 0 || !(path = malloc(size.dls_size))) return NULL;
  *path = size;
  if (dlinfo(object, RTLD_DI_SERINFO, path) != 0) path->dls_cnt = 0;
  return path;
}

static const char *folder(Dl_serinfo *path, unsigned i) { return ((Dl_serpath *)(&path->dls_cnt + 2))[i].dls_name; }
*/
import "C"

import "unsafe"

// IsInObject reports whether an address is in the program or one of its libraries.
func IsInObject(address uintptr) bool { return C.object_at(C.uintptr_t(address)) != nil }

// Self returns the core.
func Self() Library { return Library{handle: C.own_object()} }

// OpenFor is Open for the code at an address, whose object may have a search path of its own.
func OpenFor(caller uintptr, name string) (Library, error) {
	if library, err := Loaded(name); err == nil {
		return library, nil
	}
	if path := C.search_path(C.object_at(C.uintptr_t(caller))); path != nil {
		defer C.free(unsafe.Pointer(path))
		for i := range path.dls_cnt {
			if library, err := Open(C.GoString(C.folder(path, i)) + "/" + name); err == nil {
				return library, nil
			}
		}
	}
	return Open(name)
}
