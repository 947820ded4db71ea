package dialect

import (
	"regexp"
	"strings"

	"goffload/internal/lazy"
)

// A rule is a difference between the compilers that clang reports as an error.
type rule struct {
	accepts string // what nvcc accepts
	message func() *regexp.Regexp
	// edit changes nothing unless the text is as it expects. It is nil where only the user can help.
	edit func(*pass, finding)
	// certain says that the message has no other cause, so that the advice holds whenever it is left.
	certain bool
	advice  string // the smallest edit that suits both
}

// testsuite/dialect has a test of each.
var rules = []rule{
	{
		accepts: "a function whose declarations differ in __host__ and __device__",
		message: lazy.Regexp(`function .* cannot overload __\w+__ (__device__ )?function|\[-Wnvcc-compat\]|cannot overload __device__ function with`),
		edit:    (*pass).joinDeclarations, certain: true,
		advice: "give every declaration the same qualifiers",
	},
	{
		accepts: "a specialization that differs from its template in __host__ and __device__",
		message: lazy.Regexp(`^no function template matches function template specialization|^explicit instantiation of .* does not refer`),
		edit:    (*pass).joinSpecialization,
		advice:  "give it the template's qualifiers",
	},
	{
		accepts: "a __shared__ variable with a constructor, which it does not run",
		message: lazy.Regexp(`^initialization is not supported for __shared__|^no matching constructor|^reference to __host__ function`),
		edit:    (*pass).shareUninitialized,
		advice:  "declare an aligned array of char, and cast it",
	},
	{
		accepts: "a launch from device code",
		message: lazy.Regexp(`^reference to __(global__ function .*|host__ function '__cudaPushCallConfiguration') in __(global|device)__|^no matching function for call`),
		edit:    (*pass).launchFromDevice,
		advice:  "write it outside any macro, and give the kernel its template arguments",
	},
	{
		accepts: "a __host__ __device__ function that calls a function of one side only",
		message: lazy.Regexp(`^reference to __(host|device)__ function .* in __host__ __device__ function`),
		edit:    (*pass).admitCallee, certain: true,
		advice: "put the call under a test of __CUDA_ARCH__",
	},
	{
		accepts: "a function that is __device__ only where __CUDA_ARCH__ is defined",
		message: lazy.Regexp(`^reference to __host__ function|^no (matching|viable) |^invalid operands|^call to implicitly-deleted`),
		edit:    (*pass).leaveToDevicePass,
		advice:  "test __CUDACC__ instead",
	},
	{
		accepts: "host code that uses an operator which is __device__ where __CUDA_ARCH__ is defined",
		message: lazy.Regexp(`^use of overloaded operator .* is ambiguous|^invalid operands|^no viable overloaded`),
		edit:    (*pass).leaveToHostPass,
		advice:  "declare the operator __host__ __device__",
	},
	{
		accepts: "a function of the other side that is named and not called, or is defaulted",
		message: lazy.Regexp(`^reference to __(host|device)__ function|^no (matching|viable) |^call to implicitly-deleted`),
		edit:    (*pass).admitUncalled,
		advice:  "declare that function __host__ __device__",
	},
	{
		accepts: "host code that calls a function which is __device__ where __CUDA_ARCH__ is defined",
		message: lazy.Regexp(`^no matching (member )?function|^reference to __device__ function .* in __host__ function`),
		edit:    (*pass).leaveCallToHostPass,
		advice:  "declare that function __host__ __device__",
	},
	{
		accepts: "an extern __shared__ variable that is no array of unknown size",
		message: lazy.Regexp(`^__shared__ variable .* cannot be 'extern'`),
		edit:    (*pass).shareDynamically, certain: true,
		advice: "declare it as name[], and use its first element",
	},
	{
		accepts: "__device__ on a parameter, or beside __shared__ on a local variable",
		message: lazy.Regexp(`are not allowed on non-static local variables`),
		edit:    (*pass).dropDevice,
		advice:  "remove __device__",
	},
	{
		accepts: "a further declaration of threadIdx or the like",
		message: lazy.Regexp(`^redeclaration of '(threadIdx|blockIdx|blockDim|gridDim)' with a different type`),
		edit:    (*pass).dropRedeclaration,
		advice:  "remove it",
	},
	{
		accepts: "a structured binding in an OpenMP region",
		message: lazy.Regexp(`^capturing a structured binding is not yet supported in OpenMP`),
		edit:    (*pass).referToBinding, certain: true,
		advice: "copy it to a variable first",
	},
	{
		accepts: "a __managed__ variable here",
		message: lazy.Regexp(`^use of undeclared identifier '__goffload_managed_declaration'`),
		edit:    (*pass).manage, certain: true,
		advice: "declare it outside any class, template or macro, or use cudaMallocManaged",
	},
	{
		accepts: "a single % before a register's name in inline assembly",
		message: lazy.Regexp(`^invalid % escape in inline assembly`),
		edit:    (*pass).escapePercents, certain: true,
		advice: "write %%",
	},
	{
		accepts: "operands of inline assembly with no comma between them",
		message: lazy.Regexp(`^expected '\)'`),
		edit:    (*pass).separateOperands,
		advice:  "add it",
	},
	{
		accepts: "spaces within <<< and >>>",
		message: lazy.Regexp(`^expected (expression|'>>>')`),
		edit:    (*pass).closeChevrons,
		advice:  "remove them",
	},
	{
		accepts: "operator<< with no space before its template arguments",
		message: lazy.Regexp(`^expected a type`),
		edit:    (*pass).splitChevron,
		advice:  "add one",
	},
	{
		accepts: "braces for the size of a launch",
		message: lazy.Regexp(`^expected expression`),
		edit:    (*pass).typeLaunchSize,
		advice:  "write dim3 before them",
	},
	{
		accepts: "a macro directly after a string",
		message: lazy.Regexp(`^no matching literal operator for call to 'operator""__|^string literal with user-defined suffix cannot`),
		edit:    (*pass).separateSuffix,
		advice:  "put a space between them",
	},
	{
		accepts: "#pragma in a macro",
		message: lazy.Regexp(`^expected (expression|unqualified-id|member name)`),
		edit:    (*pass).quotePragma,
		advice:  "write _Pragma",
	},
	{
		accepts: "a #pragma unroll that it cannot follow",
		message: lazy.Regexp(`to follow '#pragma (no)?unroll'|^(incompatible|duplicate) directives '#pragma|^invalid value '.*'; must be positive`),
		edit:    (*pass).dropUnroll, certain: true,
		advice: "remove it",
	},
	{
		accepts: "alignas or [[attributes]] after CUDA's qualifiers",
		message: lazy.Regexp(`^an attribute list cannot appear here|attribute cannot be applied to types|^misplaced attributes`),
		edit:    (*pass).respellAttribute,
		advice:  "put them first",
	},
	{
		accepts: "a dependent name without template or typename",
		message: lazy.Regexp(`^missing '(template|typename)' (keyword )?prior to dependent|^use 'template' keyword to treat|` +
			`^reference to (overloaded function could not be resolved|non-static member function must be called)`),
		edit:   (*pass).addKeyword,
		advice: "add the keyword",
	},
	{
		accepts: "a call in a template to a function that is declared later",
		message: lazy.Regexp(`that is neither visible in the template definition nor found by argument-dependent lookup`),
		edit:    (*pass).delayTemplates, certain: true,
		advice: "declare it before the template",
	},
	{
		accepts: "a template that uses a class which is completed later",
		message: lazy.Regexp(`^member access into incomplete type|^incomplete type .* named in nested name specifier`),
		edit:    (*pass).delayTemplates,
		advice:  "define the class before the template",
	},
	{
		accepts: "default arguments in a template's second declaration",
		message: lazy.Regexp(`^default arguments cannot be added to a function template`),
		edit:    (*pass).moveDefaults, certain: true,
		advice: "move them to the first",
	},
	{
		accepts: "a case label after a variable's initialization, in device code",
		message: lazy.Regexp(`^cannot jump from switch statement to this case label`),
		edit:    (*pass).scopeCase,
		advice:  "put braces around the case before it",
	},
	{
		accepts: "a cast from a pointer to a narrower integer, in device code",
		message: lazy.Regexp(`^cast from pointer to smaller type`),
		edit:    (*pass).widenCast,
		advice:  "cast to uintptr_t first",
	},
	{
		accepts: "a pointer that is compared with 0 by < or >",
		message: lazy.Regexp(`^ordered comparison between pointer and zero`),
		edit:    (*pass).comparePointers,
		advice:  "compare it by != or ==",
	},
	{
		accepts: `a pointer that is compared with '\0'`,
		message: lazy.Regexp(`^comparison between pointer and integer`),
		edit:    (*pass).compareWithNull,
		advice:  "write nullptr",
	},
	{
		accepts: "a number that is added to a pointer to void",
		message: lazy.Regexp(`^arithmetic on a pointer to void`),
		edit:    (*pass).stepByBytes,
		advice:  "cast it to char * first",
	},
	{
		accepts: "an initializer for an array of variable length",
		message: lazy.Regexp(`^variable-sized object may not be initialized`),
		edit:    (*pass).clearArray, certain: true,
		advice: "fill it after its declaration",
	},
	{
		accepts: "a function with the name of one of clang's builtins",
		message: lazy.Regexp(`^(definition of builtin function|static declaration of) '(__rdtsc|_mm_\w+)'`),
		edit:    (*pass).renameBuiltin,
		advice:  "rename it",
	},
	{
		accepts: "a class with methods that only a typedef names",
		message: lazy.Regexp(`^anonymous non-C-compatible type given name for linkage purposes by typedef`),
		edit:    (*pass).nameClass, certain: true,
		advice: "write the name after struct too",
	},
	{
		accepts: "main without a type",
		message: lazy.Regexp(`^a type specifier is required for all declarations`),
		edit:    (*pass).typeMain,
		advice:  "write int main",
	},
	{
		accepts: "a structure as an argument of printf, in device code",
		message: lazy.Regexp(`^cannot compile this non-scalar arg to printf`),
		edit:    (*pass).packPrintf, certain: true,
		advice: "convert it to a number, such as a __half to float",
	},
	{
		accepts: "a name that hides a template's parameter, in device code",
		message: lazy.Regexp(`shadows template parameter`), certain: true,
		advice: "rename one of them",
	},
	{
		accepts: `the constraint "C" in inline assembly`,
		message: lazy.Regexp(`^invalid input constraint 'C' in asm`), certain: true,
		advice: "write the text into the instruction",
	},
}

func matching(d diagnostic) (found []*rule) {
	for i := range rules {
		if rules[i].message().MatchString(d.text) {
			found = append(found, &rules[i])
		}
	}
	return found
}

func isRedeclarationWarning(d diagnostic) bool { return strings.HasSuffix(d.text, "[-Wnvcc-compat]") }
