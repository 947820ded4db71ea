package driver

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goffload/driver/internal/cmdline"
	"goffload/driver/internal/toolchain"
)

// hostCompiler returns the one that nvcc would run, or "" if there is none.
func (c command) hostCompiler() (string, error) {
	return toolchain.FindHostCompiler(cmp.Or(c.Last("-ccbin=").Value, os.Getenv("NVCC_CCBIN")))
}

// followHostCompiler has clang take the place of nvcc's host compiler: it gets that one's
// libraries and dialect, and is spared the options that only that one knows.
func (c *command) followHostCompiler() error {
	if !c.NVCCOptions || c.HasCrossCompiler() { // which the plan refuses
		return nil
	}
	path, err := c.hostCompiler()
	if err != nil {
		return err
	}
	gcc := c.inspectGCC(path)
	c.TolerateWarnings()
	err = c.AdaptHostFlags(func(flags []string) []string { return c.env.Tools.Clang.GCCOnly(gcc, flags) })
	if err != nil || gcc == nil || !c.NVCC && !c.Has("-ccbin=") {
		return err
	}
	c.env.GCC = gcc
	choosesLibrary := func(a cmdline.Arg) bool { return a.Is(cmdline.ChoosesLibrary) }
	if !gcc.IsClangsChoice() && !slices.ContainsFunc(c.Args, choosesLibrary) {
		c.Prepend("--gcc-install-dir=" + gcc.Dir)
	}
	if c.NVCC {
		c.Prepend(gcc.Dialect()...)
	}
	c.Append(slices.Concat(gcc.Preprocessor, gcc.Linker)...)
	return nil
}

// linkGCCsObjects gives a link what the host compiler would have brought to it for objects of its own.
func (c command) linkGCCsObjects(scratch string) error {
	gcc := c.env.GCC
	if gcc != nil && c.env.Linked.Gcov {
		c.Append("-lgcov")
	}
	if gcc == nil || !c.env.Linked.GCCLTO || gcc.LTO == nil || c.Has("-fuse-ld=", "--ld-path=") { // lld takes no plugin
		return nil
	}
	resolutions := "-plugin-opt=-fresolution=" + filepath.Join(scratch, "lto.res")
	c.Append("-Wl," + strings.Join(gcc.LTO, ",") + "," + resolutions)
	return errors.Join(os.Setenv("COLLECT_GCC", gcc.Path), os.Setenv("COLLECT_GCC_OPTIONS", "'-flto=auto'"))
}
