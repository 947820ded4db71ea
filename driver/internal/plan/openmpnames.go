package plan

import (
	"slices"

	"goffload/driver/internal/steps"
	"goffload/internal/target"
)

// renamesRegions reports whether OpenMP's passes only parse, and their regions get names without an inode before code is
// generated. The other outputs need clang to go from the source to the end.
func (p *planner) renamesRegions() bool {
	return p.bundles() && !p.staysIR() && !p.WritesBesideOutput() && !p.reachesOutside
}

// offloadInfo returns the bitcode from which a device pass learns which regions and variables to emit.
func (p *planner) offloadInfo(s *source, hostIR string) string {
	text, bitcode := s.temp(".info.ll"), s.temp(".info.bc")
	p.repeatable(p.step(s, "list the regions", steps.OffloadInfo{}, []string{hostIR}, text), s)
	p.repeatable(p.command(s, "convert the list", []string{"-w", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", text, "-o", bitcode}, []string{text}, bitcode), s)
	return bitcode
}

// generateRenamed adds the jobs that make a pass's output from the IR that it wrote. flags are goffload's own for the last.
func (p *planner) generateRenamed(c pass, written, hostIR, output string, flags []string, action ...string) {
	s, renamed := c.source, written+".named.ll"
	p.runPass(c, c.temp(".unnamed.o"), action...)
	fromSource := p.takeBack()
	p.repeatable(p.step(s, "name the regions", steps.NameRegions{MarksWaits: c.arch == target.CPUDevice}, []string{written, hostIR}, renamed), s).Target = c.target()
	args := slices.Concat(p.For(c.kind(), c.arch), flags, action, []string{"-o", output, renamed})
	j := p.repeatable(p.command(s, "generate code", args, []string{renamed}, output), s)
	j.Target, j.FromSource, j.Travels = c.target(), fromSource, p.Launcher != nil
}
