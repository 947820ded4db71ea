# make demo      build goffload, then build and run the three examples
# make test      the linters and all tests; make lint, unit and lit run one part
# make check     the linters, the unit tests and a few programs, for use between commits
# make bench     speed beside clang, nvcc, PoCL and libomptarget; BENCH="cuda run" chooses parts
# make dist      a tarball and a Debian package in build/dist; VERSION=1.2 names them
# make fuzz      every parser for FUZZTIME each
# make gpu-pack  self-checking programs for a machine with NVIDIA's driver
#
# demo, test, check, bench, dist and gpu-pack first install what they need; see .ci/install.

TOOLS ?= $(HOME)/.cache/goffload-dev
CLANGS ?= 19 22
# Folders or files under testsuite, and further options for lit.
LIT_TESTS ?= testsuite
LIT_FLAGS ?=
FUZZTIME ?= 2m

export PATH := $(CURDIR)/build/bin:$(PATH)
# The runtime and the packages are built so. With the same flag, all share one build of Go's library.
export GOFLAGS += -trimpath

WARNINGS := -Wall -Wextra -Werror

.NOTPARALLEL:
.PHONY: build demo test check lint unit lit fuzz bench dist gpu-pack install-demo install-test install-bench clean

# The tags leave out a Markdown library and the C library. Every command would spend a millisecond loading each.
build:
	GOBIN="$(CURDIR)/build/bin" go install -tags=urfave_cli_no_docs,netgo,osusergo ./cmd/...

install-demo install-test install-bench: install-%:
	@.ci/install $* "$(TOOLS)"

demo: install-demo build
	mkdir -p build/demo
	cd examples && goffload -O2 reduce.cu -o ../build/demo/reduce && ../build/demo/reduce
	cd examples && goffload -O2 -fopenmp --offload-arch=cpu jacobi.c -lm -o ../build/demo/jacobi && ../build/demo/jacobi
	cd examples && goffload -O2 host.c blur.cl -lOpenCL -o ../build/demo/blur && ../build/demo/blur

test: install-test lint unit lit

check: CLANGS = 19
check: LIT_TESTS = $(addprefix testsuite/,examples.test programs/api.cu programs/barriers.cu dialect/syntax.cu openmp/updates.c nvcc/files.test)
check: install-test lint unit lit

# The unit tests give the same warnings to the runtime's loader and to generated C.
# The code that cgo adds to ours has unused parameters. deadcode cannot follow calls from C, so it leaves out the runtime,
# and what only that uses of the fatbinary's package and the tables of calls.
lint:
	go vet ./...
	"$(TOOLS)/lint/bin/golangci-lint" run
	dead=$$("$(TOOLS)/lint/bin/deadcode" ./cmd/...) && ! echo "$$dead" | grep -v -e '^bundler/fatbin/' -e '^runtime/api/' -e '^$$'
	CGO_CFLAGS="-O2 $(WARNINGS) -Wno-unused-parameter" go build ./runtime/...
	clang-19 $(WARNINGS) -fsyntax-only examples/host.c runtime/core/*.c runtime/internal/cpu/*.c linker/csrc/cpu/support.c linker/csrc/libgomp_adapter.c
	clang-19 $(WARNINGS) -fsyntax-only -DLONGEST=1 driver/internal/forkserver/csrc/server.c
	for gpu in nvptx64-nvidia-cuda amdgcn-amd-amdhsa; do clang-19 $(WARNINGS) -fsyntax-only -ffreestanding -nogpulib --target=$$gpu linker/csrc/openmp/library.c || exit; done
	clang-19 $(WARNINGS) -fsyntax-only -nogpulib --target=nvptx64 -march=sm_75 --cuda-feature=+ptx80 -cl-std=CL2.0 -Xclang -cl-ext=+all -cl-no-stdinc -include opencl-c.h linker/csrc/opencl/library.cl
	clang-19 $(WARNINGS) -fsyntax-only -fopenmp examples/jacobi.c

unit:
	go test ./...

lit: build
	set -e; after=; for clang in $(CLANGS); do \
	  python3 /usr/lib/llvm-19/build/utils/lit/lit.py -sv -Dclang=$$clang -Dtools="$(TOOLS)" -Dstrict=1 -Dafter=$$after $(LIT_FLAGS) $(LIT_TESTS); \
	  after=$$clang; \
	done

bench: install-bench build
	python3 testsuite/bench/run.py "$(TOOLS)" $(BENCH)

fuzz:
	set -e; for file in $$(grep -rl --include='*_test.go' '^func Fuzz' .); do \
	  for name in $$(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' $$file); do \
	    go test $$(dirname $$file) -run='^$$' -fuzz="^$$name\$$" -fuzztime=$(FUZZTIME); \
	  done; \
	done

dist: install-demo
	packaging/build build/dist $(VERSION)

gpu-pack: install-test build
	testsuite/gpu-pack/build build/gpu-pack "$(TOOLS)/cuda-12.9" $(CLANGS:%=clang-%)

clean:
	rm -rf build
