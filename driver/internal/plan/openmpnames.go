package plan

import (
	"goffload/driver/internal/steps"
	"goffload/internal/target"
)

// renamesRegions reports whether OpenMP's passes only parse, and their regions get names without an inode before code is
// generated.
func (p *planner) renamesRegions() bool {
	return p.bundles() && p.canEditIR()
}

// offloadInfo returns the bitcode from which a device pass learns which regions and variables to emit.
func (p *planner) offloadInfo(s *source, hostIR string) string {
	text, bitcode := s.temp(".info.ll"), s.temp(".info.bc")
	p.repeatable(p.step(s, "list the regions", steps.OffloadInfo{}, []string{hostIR}, text), s)
	p.repeatable(p.command(s, "convert the list", []string{"-w", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", text, "-o", bitcode}, []string{text}, bitcode), s)
	return bitcode
}

// nameRegions adds the jobs that make a pass's output from the IR that it wrote, with the regions renamed.
func (p *planner) nameRegions(c pass, written, hostIR, output string, flags []string, action ...string) {
	step, renamed := steps.NameRegions{MarksWaits: c.arch == target.CPUDevice}, written+".named.ll"
	p.repeatable(p.step(c.source, "name the regions", step, []string{written, hostIR}, renamed), c.source).Target = c.target()
	p.generateEdited(c, renamed, output, flags, action...).Travels = p.Launcher != nil
}
