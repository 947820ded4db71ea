package device

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"goffload/bundler/fatbin"
	"goffload/runtime/internal/cu"
)

// Accepts returns nil if a fatbinary has an entry that the GPU should be able to run, and
// otherwise the reason. Only for PTX that is newer than the driver does it have to load one.
func (d *Device) Accepts(entries []fatbin.Entry) error {
	relabelled, err := d.adapt(entries)
	if relabelled == nil {
		return err
	}
	key := sha256.Sum256(relabelled)
	verdict, tried := d.trials.Load(key)
	if !tried {
		m := &Module{device: d, image: relabelled}
		if log, err := m.load(); err != nil {
			verdict = d.tooOld(log)
		} else {
			m.Unload()
		}
		d.trials.Store(key, verdict)
	}
	err, _ = verdict.(error)
	return err
}

// adapt returns nothing if the driver can use the entries as they are. Where only a PTX's version stands in the way,
// it returns a fatbinary in which that is the driver's own. A compiler writes the newest version that it has,
// though most code needs nothing of it, and the driver refuses each instruction that does.
func (d *Device) adapt(entries []fatbin.Entry) ([]byte, error) {
	major, errMajor := d.Attribute(cu.CapabilityMajor)
	minor, errMinor := d.Attribute(cu.CapabilityMinor)
	if err := cmp.Or(errMajor, errMinor); err != nil {
		return nil, err
	}
	sm := 10*major + minor
	var tooNew []fatbin.Entry
	for _, e := range entries {
		switch {
		case e.Kind != fatbin.PTX && e.Kind != fatbin.Cubin, !runsOn(e, sm):
		case e.Kind == fatbin.PTX && driverForPTX(e.Major, e.Minor) > d.Version:
			tooNew = append(tooNew, e)
		default:
			return nil, nil
		}
	}
	if len(tooNew) == 0 {
		return nil, fmt.Errorf("it has no image for this GPU; rebuild with --offload-arch=sm_%d", sm)
	}
	best := slices.MaxFunc(tooNew, func(a, b fatbin.Entry) int { return a.SM - b.SM })
	if best.Compression != fatbin.Uncompressed {
		return nil, d.tooOld("")
	}
	best.Major, best.Minor = ptxForDriver(d.Version)
	best.Data = d.relabel(bytes.TrimRight(best.Data, "\x00"))
	return fatbin.Encode([]fatbin.Entry{best}), nil
}

func (d *Device) tooOld(log string) error {
	if first, _, _ := bytes.Cut([]byte(log), []byte("\n")); len(first) > 0 {
		log = fmt.Sprintf(" (%s)", first)
	}
	return fmt.Errorf("its PTX is newer than the driver, which is for CUDA %d.%d%s; update the driver, or rebuild with a toolkit and this GPU's --offload-arch",
		d.Version/1000, d.Version%1000/10, log)
}

var versionDirective = regexp.MustCompile(`(?m)^\.version (\d+)\.(\d+)`)

// PTXVersion returns the version that PTX declares, or zeros.
func PTXVersion(ptx []byte) (major, minor int) {
	if m := versionDirective.FindSubmatch(ptx); m != nil {
		major, _ = strconv.Atoi(string(m[1]))
		minor, _ = strconv.Atoi(string(m[2]))
	}
	return major, minor
}

// relabel lowers the version that PTX declares to the driver's, if it is above that.
func (d *Device) relabel(ptx []byte) []byte {
	if driverForPTX(PTXVersion(ptx)) <= d.Version {
		return ptx
	}
	major, minor := ptxForDriver(d.Version)
	return versionDirective.ReplaceAllLiteral(ptx, fmt.Appendf(nil, ".version %d.%d", major, minor))
}

func runsOn(e fatbin.Entry, sm int) bool {
	switch {
	case e.Suffix == "a":
		return e.SM == sm
	case e.Suffix == "f" || e.Kind == fatbin.Cubin:
		return e.SM/10 == sm/10 && e.SM <= sm
	default:
		return e.SM <= sm
	}
}

// driverForPTX returns the oldest driver that compiles a version of PTX. PTX
// 7.x came with CUDA 11.x and so on, except that CUDA 12.6 brought none.
func driverForPTX(major, minor int) int {
	if major == 8 && minor >= 6 {
		minor++
	}
	return 1000*(major+4) + 10*minor
}

// ptxForDriver returns the newest version that a driver compiles.
func ptxForDriver(version int) (major, minor int) {
	major, minor = version/1000-4, version%1000/10
	if major == 8 && minor >= 6 {
		minor--
	}
	return major, minor
}
