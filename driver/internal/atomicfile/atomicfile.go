// Package atomicfile writes the files that a build leaves behind.
package atomicfile

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Write replaces a file by a rename, so that it is whole or absent even if goffload is killed.
// Like clang and ccache, it does not wait for the disk, which can take longer than all the rest of a cache hit.
func Write(path string, data []byte) error {
	f, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	err = cmp.Or(err, f.Close())
	if err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // the first error is the cause
	}
	return err
}
