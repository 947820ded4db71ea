package ptx

import (
	"fmt"
	"path"
	"strings"
)

// maxDepth limits the nesting of blocks, operands and initial values.
const maxDepth = 200

type parser struct {
	lexer
	module    Module
	functions map[string]*Function
	depth     int
	location  Location
	callers   map[[3]int]*Location // by file, line and column
	only      string               // the kernel whose body is wanted, if not all are
}

// Parse reads a module.
func Parse(text string) (*Module, error) { return ParseFor(text, "") }

// ParseFor is many times quicker, since it leaves the bodies of all other kernels empty.
func ParseFor(text, kernel string) (*Module, error) {
	p := parser{lexer: lexer{text: text}, only: kernel, functions: map[string]*Function{}, callers: map[[3]int]*Location{}}
	p.module.Aliases, p.module.Files = map[string]string{}, map[int]string{}
	err := catch(func() {
		for p.next(); p.token != ""; {
			p.topLevel()
		}
	})
	if err != nil {
		return nil, fmt.Errorf("PTX line %d: %w", 1+strings.Count(text[:err.at], "\n"), err)
	}
	return &p.module, nil
}

func (p *parser) topLevel() {
	extern := p.accept(".extern")
	switch p.token {
	case ".visible", ".weak", ".common", ";":
		p.next()
	case ".file":
		p.file()
	case ".version", ".target":
		p.skipLine()
	case ".address_size":
		if p.next(); !p.accept("64") {
			p.fail("only 64-bit addresses are supported")
		}
	case ".section":
		p.skipThrough("}")
	case ".pragma":
		p.skipThrough(";")
	case ".alias":
		p.next()
		alias := p.name()
		p.expect(",")
		p.module.Aliases[alias] = p.name()
	case ".entry", ".func":
		p.function()
	default:
		if !p.atDirective() {
			p.fail("expected a declaration, found %q", p.token)
		}
		for _, v := range p.declaration() {
			v.Extern = extern
			p.module.Variables = append(p.module.Variables, v)
		}
	}
}

// file reads a number and a path, which may come as a folder and a name.
func (p *parser) file() {
	var number int
	var first, second string
	_, _ = fmt.Sscanf(strings.TrimSpace(p.skipLine()), "%d %q %q", &number, &first, &second) // it only serves debugging
	if p.module.Files[number] = second; !path.IsAbs(second) {
		p.module.Files[number] = path.Join(first, second)
	}
}

// locate reads "1 10 3, function_name f, inlined_at 1 20 5". The caller's own caller is that of the last location there.
func (p *parser) locate(text string) {
	position := func(text string) (at [3]int) {
		_, _ = fmt.Sscanf(strings.TrimSpace(text), "%d %d %d", &at[0], &at[1], &at[2]) // it only serves debugging
		return at
	}
	own, caller, isInlined := strings.Cut(text, "inlined_at")
	at := position(own)
	if p.location = (Location{File: at[0], Line: at[1]}); isInlined {
		from := position(caller)
		p.location.InlinedAt = &Location{from[0], from[1], p.callers[from]}
		p.callers[at] = p.location.InlinedAt
	} else {
		delete(p.callers, at)
	}
}

func (p *parser) function() {
	p.location = Location{}
	f := Function{Kernel: p.next() == ".entry", Directives: map[string][]int64{}}
	f.Returns = p.parameters()
	f.Name = p.name()
	f.Params = p.parameters()
	for p.atDirective() {
		directive := p.next()[1:]
		if directive == "pragma" {
			p.skipThrough(";")
			continue
		}
		f.Directives[directive] = nil
		for more := p.atNumber(); more; more = p.accept(",") {
			f.Directives[directive] = append(f.Directives[directive], p.integer())
		}
	}
	if f.Defined = !p.accept(";"); f.Kernel && p.token == "{" && f.Defined && p.only != "" && p.only != f.Name {
		p.skipBlock()
	} else if f.Defined {
		f.Body = p.block()
	}
	switch known := p.functions[f.Name]; {
	case known == nil:
		p.functions[f.Name] = &f
		p.module.Functions = append(p.module.Functions, &f)
	case f.Defined:
		*known = f
	}
}

func (p *parser) parameters() []*Variable {
	var params []*Variable
	if p.accept("(") {
		p.list(")", func() {
			v := p.attributes()
			p.declarator(&v)
			params = append(params, &v)
		})
	}
	return params
}

// list reads items, separated by commas, through the closing token.
func (p *parser) list(closing string, item func()) {
	defer p.nest()()
	for more := p.token != closing; more; more = p.accept(",") {
		item()
	}
	p.expect(closing)
}

func (p *parser) nest() (unnest func()) {
	if p.depth >= maxDepth {
		p.fail("nested more than %d deep", maxDepth)
	}
	p.depth++
	return func() { p.depth-- }
}

func (p *parser) block() Block {
	defer p.nest()()
	p.expect("{")
	var block Block
	for !p.accept("}") {
		switch p.token {
		case "":
			p.fail("expected \"}\" before the end of the file")
		case ";":
			p.next()
		case "{":
			block = append(block, p.block())
		case ".loc":
			p.locate(p.skipLine())
		case ".file":
			p.file()
		case ".pragma":
			p.skipThrough(";")
		default:
			block = p.statement(block)
		}
	}
	return block
}

func (p *parser) statement(block Block) Block {
	if p.atDirective() {
		for _, v := range p.declaration() {
			block = append(block, v)
		}
		return block
	}
	start := p.lexer
	name := p.next()
	if !p.accept(":") {
		p.lexer = start
		return append(block, p.instruction())
	}
	switch {
	case p.accept(".branchtargets"):
		table := &BranchTargets{Name: name}
		p.list(";", func() { table.Labels = append(table.Labels, p.name()) })
		return append(block, table)
	case p.accept(".callprototype"), p.accept(".calltargets"):
		p.skipThrough(";")
		return block
	}
	return append(block, Label(name))
}

func (p *parser) instruction() *Instruction {
	in := &Instruction{Location: p.location}
	in.Err = p.tolerate(func() {
		if p.accept("@") {
			in.Guard = &Operand{Not: p.accept("!")}
			in.Guard.Name = p.name()
		}
		words := strings.Split(p.name(), ".")
		in.Opcode, in.Modifiers = words[0], words[1:]
		for p.atDirective() {
			in.Modifiers = append(in.Modifiers, p.next()[1:])
		}
		in.Operands = p.operands(";")
	})
	return in
}

// tolerate reads a statement. After an error it goes on at the next one.
func (p *parser) tolerate(parse func()) error {
	if err := catch(parse); err != nil {
		p.skipThrough(";")
		return err
	}
	return nil
}

// Mnemonic returns the opcode with its modifiers.
func (in *Instruction) Mnemonic() string {
	return strings.Join(append([]string{in.Opcode}, in.Modifiers...), ".")
}
