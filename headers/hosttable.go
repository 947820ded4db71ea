package headers

// What follows is in the GPU's math.h only so that the host's code parses.

// hostRows are glibc's other functions, under the macro of math.h that enables them.
var hostRows = []struct{ when, names, shape string }{
	{"MISC", "gamma significand", "T: T"},
	{"MISC", "drem scalb", "T: T, T"},
	{"MISC", "finite", "int: T"},
	{"MISC", "lgamma_r", "T: T, int *"},
	{"C23", "nextup nextdown roundeven", "T: T"},
	{"C23", "fmaxmag fminmag fmaximum fminimum fmaximum_num fminimum_num", "T: T, T"},
	{"C23", "fmaximum_mag fminimum_mag fmaximum_mag_num fminimum_mag_num", "T: T, T"},
	{"C23", "llogb", "long: T"},
	{"C23", "fromfp fromfpx", "long: T, int, unsigned"},
	{"C23", "ufromfp ufromfpx", "unsigned long: T, int, unsigned"},
	{"C23", "canonicalize", "int: T *, const T *"},
	{"C23", "totalorder totalordermag", "int: const T *, const T *"},
	{"C23", "getpayload", "T: const T *"},
	{"C23", "setpayload setpayloadsig", "int: T *, T"},
}

// A floatType is a floating type and the suffix of its functions and constants.
type floatType struct{ name, suffix, when string }

var floatTypes = []floatType{
	{"double", "", "1"}, {"float", "f", "1"}, {"long double", "l", "1"},
	{"_Float32", "f32", "__GOFFLOAD_GNU && __HAVE_FLOAT32"},
	{"_Float64", "f64", "__GOFFLOAD_GNU && __HAVE_FLOAT64"},
	{"_Float32x", "f32x", "__GOFFLOAD_GNU && __HAVE_FLOAT32X"},
	{"_Float64x", "f64x", "__GOFFLOAD_GNU && __HAVE_FLOAT64X"},
	{"_Float128", "f128", "__GOFFLOAD_GNU && __HAVE_FLOAT128"},
}

// narrowings compute in one type and round to a narrower one, as faddl does.
var (
	narrowings = []struct {
		prefix, result string
		from           []int // in floatTypes
	}{
		{"f", "float", []int{0, 2}}, {"d", "double", []int{2}},
		{"f32", "_Float32", []int{4, 5, 6, 7}}, {"f32x", "_Float32x", []int{4, 6, 7}}, {"f64", "_Float64", []int{6, 7}},
	}
	narrowingOperations = [][2]string{{"add", "T, T"}, {"sub", "T, T"}, {"mul", "T, T"}, {"div", "T, T"}, {"fma", "T, T, T"}, {"sqrt", "T"}}
)

var mathConstants = [][2]string{
	{"M_E", "2.718281828459045235360287471352662498"},
	{"M_LOG2E", "1.442695040888963407359924681001892137"},
	{"M_LOG10E", "0.434294481903251827651128918916605082"},
	{"M_LN2", "0.693147180559945309417232121458176568"},
	{"M_LN10", "2.302585092994045684017991454684364208"},
	{"M_PI", "3.141592653589793238462643383279502884"},
	{"M_PI_2", "1.570796326794896619231321691639751442"},
	{"M_PI_4", "0.785398163397448309615660845819875721"},
	{"M_1_PI", "0.318309886183790671537767526745028724"},
	{"M_2_PI", "0.636619772367581343075535053490057448"},
	{"M_2_SQRTPI", "1.128379167095512573896158903121545172"},
	{"M_SQRT2", "1.414213562373095048801688724209698079"},
	{"M_SQRT1_2", "0.707106781186547524400844362104849039"},
}
