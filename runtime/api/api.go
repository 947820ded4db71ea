// Package api lists the functions of the CUDA libraries that goffload stands in for. The
// exports of the loader and of the core follow from these tables, and so does the reading of arguments.
//
// A row has a function's name, its parameters, and any marks. A parameter is l for 64 bits, i for fewer, f for a float,
// d for 64 bits of floating point, and s for a structure on the stack. The mark ptsz or ptds says that the
// function has a twin with that suffix, in which stream zero is the calling thread's own. 13= gives the
// parameters in CUDA 13, and since= the version that brought a function of the driver.
package api

import (
	_ "embed" // for the tables
	"iter"
	"strconv"
	"strings"
)

var (
	//go:embed cudart.txt
	cudart string
	//go:embed cuda.txt
	cuda string
	//go:embed cublas.txt
	cublas string
	//go:embed cublasLt.txt
	cublasLt string
	//go:embed curand.txt
	curand string
	//go:embed nvrtc.txt
	nvrtc string
)

// A Library is known by the name that follows -l.
type Library struct {
	Name  string
	table string
}

// The libraries.
var (
	Runtime = Library{"cudart", cudart}
	Driver  = Library{"cuda", cuda}
	BLAS    = Library{"cublas", cublas}
	BLASLt  = Library{"cublasLt", cublasLt}
	Rand    = Library{"curand", curand}
	RTC     = Library{"nvrtc", nvrtc}

	// Companions are all but the runtime.
	Companions = []Library{Driver, BLAS, BLASLt, Rand, RTC}
)

// DriverFile is NVIDIA's driver, or what goffload libcuda puts in its place. Only the second has the symbol StandInMark.
const DriverFile, StandInMark = "libcuda.so.1", "goffload_libcuda"

// OpenBLAS is the library that does the work of cuBLAS on the CPU device.
const OpenBLAS = "libopenblas.so.0"

// A Call is a row of a table.
type Call struct {
	Name       string
	Parameters string
	Twin       string // its suffix, with the underscore
	In13       string // the parameters, if they differ
	Since      int
	PerThread  bool // it was found by its twin's name
}

// Symbols returns the function's name, and that of any twin.
func (c Call) Symbols() []string {
	if c.Twin == "" {
		return []string{c.Name}
	}
	return []string{c.Name, c.Name + c.Twin}
}

// Symbol returns the name that it was found by.
func (c Call) Symbol() string {
	if c.PerThread {
		return c.Name + c.Twin
	}
	return c.Name
}

func parse(row string) Call {
	fields := strings.Fields(row)
	c := Call{Name: fields[0], Parameters: strings.Trim(fields[1], "-")}
	for _, mark := range fields[2:] {
		switch key, value, _ := strings.Cut(mark, "="); key {
		case "13":
			c.In13 = value
		case "since":
			c.Since, _ = strconv.Atoi(value) // a tool wrote it
		default:
			c.Twin = "_" + key
		}
	}
	return c
}

func rows(table string) iter.Seq[string] {
	_, rest, _ := strings.Cut(table, "\n") // the first is a comment
	return strings.Lines(rest)
}

// Calls returns all that the library has, in the order of their names.
func (l Library) Calls() (all []Call) {
	for row := range rows(l.table) {
		all = append(all, parse(row))
	}
	return all
}

// Find returns the function that has a symbol.
func (l Library) Find(symbol string) (Call, bool) {
	name := strings.TrimSuffix(strings.TrimSuffix(symbol, "_ptsz"), "_ptds")
	_, rest, found := strings.Cut(l.table, "\n"+name+" ")
	if !found {
		return Call{}, false
	}
	rest, _, _ = strings.Cut(rest, "\n")
	c := parse(name + " " + rest)
	c.PerThread = name != symbol
	return c, c.Symbol() == symbol
}

// Newest returns the form of one of the driver's functions that a version of CUDA has, as cuGetProcAddress does.
func Newest(name string, version int) (Call, bool) {
	newest, found := Driver.Find(name)
	for _, suffix := range []string{"_v2", "_v3", "_v4"} {
		if c, ok := Driver.Find(name + suffix); ok && c.Since <= version {
			newest, found = c, true
		}
	}
	return newest, found
}
