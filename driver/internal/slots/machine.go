package slots

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Machine has a slot for each core, shared by all builds that use one folder. A slot is
// the lock on a file, and so is released however its holder ends.
type Machine struct {
	Dir   string
	Cores int
}

// Take implements Pool. If the folder cannot be written, there is no limit.
func (m Machine) Take() (release func()) {
	host, _ := os.Hostname() // the folder may be on a network
	for core := range m.Cores {
		lock := flock.New(filepath.Join(m.Dir, fmt.Sprint(host, ".", core)))
		taken, err := lock.TryLock()
		if os.IsNotExist(err) && os.MkdirAll(m.Dir, 0o777) == nil {
			taken, err = lock.TryLock()
		}
		if taken || err != nil {
			return func() { _ = lock.Unlock() } // exiting does it too
		}
	}
	return nil
}
