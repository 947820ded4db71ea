package ir

import (
	"fmt"
	"strings"
)

// String returns the function as text, with its values numbered in order.
func (f *Func) String() string {
	var out strings.Builder
	numbers := map[*Value]int{}
	for v := range f.Values {
		if v.Type != Void {
			numbers[v] = len(numbers)
		}
	}
	name := func(v *Value) string {
		switch {
		case v.Op == Param:
			return fmt.Sprint("p", v.Imm)
		case v.Op == Undef:
			return fmt.Sprint(v.Type, ":undef")
		case v.Op == Const && v.Table != nil:
			return fmt.Sprint(v.Type, ":", list(v.Table))
		case v.Op == Const:
			return fmt.Sprint(v.Type, ":", v.Imm)
		}
		return fmt.Sprint("v", numbers[v])
	}
	fmt.Fprintln(&out, "func", f.Name, f.Result, strings.Trim(fmt.Sprint(f.Params), "[]"))
	for _, b := range f.Blocks {
		fmt.Fprintf(&out, "b%d:%s\n", b.Index, blockNames(b.Preds))
		for _, v := range b.Values {
			if out.WriteString("  "); v.Type != Void {
				fmt.Fprint(&out, name(v), " ", v.Type, " = ")
			}
			out.WriteString(v.Op.String() + v.Flags.String())
			for _, a := range v.Args {
				out.WriteString(" " + name(a))
			}
			out.WriteString(attributes(v) + "\n")
		}
		if out.WriteString("  " + []string{"return", "jump", "branch"}[len(b.Succs)]); b.Control != nil {
			out.WriteString(" " + name(b.Control))
		}
		out.WriteString(blockNames(b.Succs) + "\n")
	}
	return strings.ReplaceAll(out.String(), " \n", "\n")
}

func (flags Flags) String() (text string) {
	for i, name := range flagNames {
		if flags>>i&1 != 0 {
			text += "." + name
		}
	}
	return text
}

func attributes(v *Value) (text string) {
	if v.Imm != 0 {
		text += fmt.Sprint(" imm=", v.Imm)
	}
	if v.Aux != 0 {
		text += fmt.Sprint(" aux=", v.Aux)
	}
	if v.Table != nil {
		text += " table=" + list(v.Table)
	}
	if v.Callee != nil {
		text += " callee=" + v.Callee.Name
	}
	if v.Name != "" {
		text += " name=" + v.Name
	}
	return text
}

func list(numbers []int64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}

func blockNames(blocks []*Block) (text string) {
	for _, b := range blocks {
		text += fmt.Sprint(" b", b.Index)
	}
	return text
}
