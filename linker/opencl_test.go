package linker

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"goffload/internal/damage"
)

const (
	openCLModule = `@.str = private addrspace(4) constant [12 x i8] c"%v2hhd %s\5C\0A\00"
define spir_kernel void @k(ptr addrspace(1) %0, ptr addrspace(1) %1) !kernel_arg_addr_space !1 !kernel_arg_access_qual !2 !kernel_arg_base_type !3 {
  %3 = call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @.str, <2 x i8> <i8 1, i8 2>, ptr addrspace(4) @.str), !dbg !4
}
!1 = !{i32 1, i32 1}
!2 = !{!"read_only", !"read_only"}
!3 = !{!"image2d_t", !"image2d_t"}
!4 = !DILocation(line: 7, column: 3, scope: !5)
!5 = distinct !DISubprogram(name: "k", file: !6)
!6 = !DIFile(filename: "\C3\A9.cl", directory: "")
`
	openCLCode = ".target sm_80\n.address_size 64\n.entry k(\n\t.param .u64 k_param_0,\n\t.param .u64 k_param_1\n)\n{\n" +
		"\tld.param.u64 %rd1, [k_param_0];\n\tld.param.u64 %rd2, [k_param_1];\n\ttxq.width.b32 %r1, [%rd1];\n}\n"
)

func TestAnImageThatIsChosenAtRunTimeIsRefused(t *testing.T) {
	if code, err := FinishOpenCL([]byte(openCLCode), []byte(openCLModule)); err != nil || !bytes.Contains(code, []byte("%r1, [k_param_0];")) {
		t.Errorf("got %s, and %v", code, err)
	}
	for _, choice := range []string{"@%p1 bra L;\nmov.b64 %rd1, %rd2;\nL: txq.width.b32 %r1, [%rd1];", "selp.b64 %rd3, %rd1, %rd2, %p1;\ntxq.width.b32 %r1, [%rd3];"} {
		code := strings.Replace(openCLCode, "txq.width.b32 %r1, [%rd1];", choice, 1)
		if _, err := FinishOpenCL([]byte(code), []byte(openCLModule)); !errors.Is(err, errChosenImage) {
			t.Errorf("%s: got %v", choice, err)
		}
	}
}

func FuzzOpenCLModule(f *testing.F) {
	damage.Fuzz(f, []byte(openCLModule), 500, func(t *testing.T, module []byte) {
		if adapted, err := AdaptOpenCL(module); err == nil && bytes.Contains(adapted, []byte(" = call i32 (ptr addrspace(4), ...) @printf(")) {
			t.Errorf("a call is left in %s", adapted)
		}
		where := FirstCall(module, func(string) bool { return true })
		if string(module) == openCLModule && where != "é.cl:7" {
			t.Errorf("the call is at %s", where)
		}
		if code, err := FinishOpenCL([]byte(openCLCode), module); err == nil && !bytes.Contains(code, []byte(".entry k(")) {
			t.Errorf("the kernel is not in %s", code)
		}
	})
}

func FuzzOpenCLCode(f *testing.F) {
	damage.Fuzz(f, []byte(openCLCode), 500, func(t *testing.T, code []byte) {
		if finished, err := FinishOpenCL(code, []byte(openCLModule)); err == nil && bytes.Contains(finished, []byte("\n\ttxq.width.b32 %r1, [%rd1]")) {
			t.Errorf("a register is left in %s", finished)
		}
	})
}
