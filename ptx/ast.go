// Package ptx parses NVIDIA's PTX assembly language.
//
// The parser knows the shape of a module but no opcode. A statement that it
// cannot read becomes an Instruction with an error, so that unusual inline
// assembly affects only the functions that contain it.
package ptx

// A Module is one PTX file.
type Module struct {
	Variables []*Variable
	Functions []*Function // a definition takes the place of its declaration
	Aliases   map[string]string
	Files     map[int]string // the sources that locations name
}

// A Variable is a declaration in any state space, registers included.
type Variable struct {
	Name   string
	Space  string // "reg", "param", "local", "shared", "global", "const", ...
	Type   string // of an element, such as "b8"
	Size   int64  // in bytes
	Align  int64
	Lanes  int // of a vector type, or 1
	Range  int // 8 for %r<8>, which declares %r0 to %r7
	Extern bool
	// Managed says that the host uses it too.
	Managed bool

	Data     []byte // the initial value, which may be shorter than Size
	Pointers []Pointer
	Err      error // why the declaration could not be read to its end
}

// A Pointer is the address of a symbol within a variable's initial value.
type Pointer struct {
	Offset int
	Symbol string
	Addend int64
}

// A Function is a kernel or a device function.
type Function struct {
	Name            string
	Kernel          bool
	Defined         bool
	Returns, Params []*Variable
	// Directives holds those after the parameters, such as maxntid.
	Directives map[string][]int64
	Body       Block
}

// A Statement is a *Variable, an *Instruction, a Label, a *BranchTargets or a Block.
type Statement any

// A Block is a scope for variables and labels.
type Block []Statement

// A Label names the next statement.
type Label string

// BranchTargets is the table of an indexed branch.
type BranchTargets struct {
	Name   string
	Labels []string
}

// An Instruction is an operation, such as "@!%p1 ld.global.f32 %f1, [%rd2+4]".
type Instruction struct {
	Guard     *Operand
	Opcode    string
	Modifiers []string
	Operands  []Operand
	Location  Location
	Err       error // why the operands could not be read
}

// A Location is a line of the source that the PTX was compiled from, or zero.
type Location struct {
	File, Line int
	InlinedAt  *Location
}

// An OperandKind is the form of an operand.
type OperandKind uint8

// The forms of operand.
const (
	Name    OperandKind = iota // %r1, !%p1 or table+8
	Integer                    // 42
	Float32                    // 0f3F800000
	Float64                    // 0d3FF0000000000000 or 1.0
	Address                    // [%rd1+4] or [64]
	Texel                      // [Name, {Elements}]
	Vector                     // {%r1, %r2}
	List                       // (param0, param1)
	Pair                       // %r1|%p1
)

// An Operand is an argument of an instruction.
type Operand struct {
	Kind     OperandKind
	Not      bool
	Name     string
	Value    int64 // an integer, the bits of a float, or the offset from Name
	Elements []Operand
}
