# An ordinary Makefile for nvcc.
NVCC ?= nvcc

test: race
	./race

%: %.cu
	$(NVCC) -O2 -lineinfo $< -o $@

.PHONY: test
