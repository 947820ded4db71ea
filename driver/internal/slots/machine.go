package slots

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Machine has slots that all builds with one folder share. A slot is
// the lock on a file, and so is released however its holder ends.
type Machine struct {
	Dir   string
	Slots int
}

// Take implements Pool. If the folder cannot be written, there is no limit.
func (m Machine) Take() (release func()) {
	host, _ := os.Hostname() // the folder may be on a network
	for slot := range m.Slots {
		lock := flock.New(filepath.Join(m.Dir, fmt.Sprint(host, ".", slot)))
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
