package libc

import "sync"

var threadSanitizer = sync.OnceValue(func() (t struct{ release, acquire uintptr }) {
	t.release, t.acquire = Library{}.Symbol("__tsan_release"), Library{}.Symbol("__tsan_acquire")
	return t
})

// Synchronize tells ThreadSanitizer, which cannot see Go's locks, that what any thread
// did before an earlier call comes before what this one does next.
func Synchronize() {
	if t := threadSanitizer(); t.release != 0 {
		Call(t.acquire, t.release) // any address serves as the token
		Call(t.release, t.release)
	}
}
