package api

import (
	_ "embed" // for the table
	"strconv"
	"strings"
)

//go:embed errors.txt
var errorTable string

// An Error has its names without their prefixes. One that only the runtime returns has no DriverName.
type Error struct {
	Code                          int
	RuntimeName, DriverName, Text string
}

// Errors returns all, in the order of their codes.
func Errors() (all []Error) {
	for row := range rows(errorTable) {
		fields := strings.SplitN(strings.TrimSpace(row), " ", 4)
		code, _ := strconv.Atoi(fields[0]) // the tests read the table
		all = append(all, Error{code, fields[1], strings.Trim(fields[2], "-"), fields[3]})
	}
	return all
}
