/* An image for reading is a texture, and one for writing a surface. With a sampler apart from its texture, PTX takes
 * both only by name. So these are inlined into the kernel, and goffload then puts the names in place of the registers. */
#define INLINED BUILTIN __attribute__((always_inline))

/* goffload declares each sampler of such a name. */
__attribute__((always_inline)) constant void *__translate_sampler_initializer(int bits) {
  constant void *sampler;
  __asm__("mov.u64 %0, goffload_sampler_%1;" : "=l"(sampler) : "n"(bits));
  return sampler;
}

static BUILTIN uint layer(int at) { return max(at, 0); }
static BUILTIN uint layer(float at) { return convert_uint_sat_rte(at); }

/* Each kind of image has its number of coordinates, and its operands for them with the constraint c. */
#define PLACE_1d(c) "{%6}];" : TEXEL : HANDLES, c(at)
#define PLACE_a1d(c) "{%6, %7}];" : TEXEL : HANDLES, "r"(layer(at.y)), c(at.x)
#define PLACE_2d(c) "{%6, %7}];" : TEXEL : HANDLES, c(at.x), c(at.y)
#define PLACE_a2d(c) "{%6, %7, %8, %8}];" : TEXEL : HANDLES, "r"(layer(at.z)), c(at.x), c(at.y)
#define PLACE_3d(c) "{%6, %7, %8, %8}];" : TEXEL : HANDLES, c(at.x), c(at.y), c(at.z)
#define TEXEL "=r"(x), "=r"(y), "=r"(z), "=r"(w)
#define HANDLES "l"(image), "l"(sampler)

#define SAMPLE(suffix, T, ptx, IMAGE, geometry, COORDINATES, of, c)                                             \
  INLINED T##4 read_image##suffix(read_only IMAGE image, sampler_t sampler, COORDINATES at) {                   \
    uint x, y, z, w;                                                                                            \
    __asm__("tex." #geometry ".v4." ptx of " {%0, %1, %2, %3}, [%4, %5, " PLACE_##geometry(c));                 \
    return as_##T##4((uint4)(x, y, z, w));                                                                      \
  }

#define STORE_1d "{%5}]" VALUES, "r"(at)
#define STORE_a1d "{%5, %6}]" VALUES, "r"(at.y), "r"(at.x)
#define STORE_2d "{%5, %6}]" VALUES, "r"(at.x), "r"(at.y)
#define STORE_a2d "{%5, %6, %7, %7}]" VALUES, "r"(at.z), "r"(at.x), "r"(at.y)
#define STORE_3d "{%5, %6, %7, %7}]" VALUES, "r"(at.x), "r"(at.y), "r"(at.z)
#define VALUES ", {%1, %2, %3, %4};" : : "l"(image), "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w)

#define STORE(suffix, T, IMAGE, geometry, COORDINATES)                                                          \
  INLINED void write_image##suffix(write_only IMAGE image, COORDINATES at, T##4 color) {                        \
    uint4 bits = as_uint4(color);                                                                               \
    __asm__ volatile("sust.p." #geometry ".v4.b32.zero [%0, " STORE_##geometry);                                \
  }

#define ACCESS(suffix, T, ptx, IMAGE, geometry, N)                                                              \
  SAMPLE(suffix, T, ptx, IMAGE, geometry, int##N, ".s32", "r")                                                  \
  SAMPLE(suffix, T, ptx, IMAGE, geometry, float##N, ".f32", "f")                                                \
  STORE(suffix, T, IMAGE, geometry, int##N)                                                                     \
  INLINED T##4 read_image##suffix(read_only IMAGE image, int##N at) {                                           \
    const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;       \
    return read_image##suffix(image, exact, at);                                                                \
  }

#define ASK(R, name, IMAGE, instruction)                                                                        \
  INLINED R get_image_##name(IMAGE image) {                                                                     \
    int answer;                                                                                                 \
    __asm__(instruction "." #name ".b32 %0, [%1];" : "=r"(answer) : "l"(image));                                \
    return answer;                                                                                              \
  }
#define QUERY(R, name, IMAGE) ASK(R, name, read_only IMAGE, "txq") ASK(R, name, write_only IMAGE, "suq")

#define IMAGE_FUNCTIONS(IMAGE, geometry, N)                                                                     \
  ACCESS(f, float, "f32", IMAGE, geometry, N)                                                                   \
  ACCESS(i, int, "s32", IMAGE, geometry, N)                                                                     \
  ACCESS(ui, uint, "u32", IMAGE, geometry, N)                                                                   \
  QUERY(int, width, IMAGE) QUERY(int, channel_data_type, IMAGE) QUERY(int, channel_order, IMAGE)
IMAGE_FUNCTIONS(image1d_t, 1d, )
IMAGE_FUNCTIONS(image1d_buffer_t, 1d, )
IMAGE_FUNCTIONS(image1d_array_t, a1d, 2)
IMAGE_FUNCTIONS(image2d_t, 2d, 2)
IMAGE_FUNCTIONS(image2d_array_t, a2d, 4)
IMAGE_FUNCTIONS(image3d_t, 3d, 4)

QUERY(int, height, image2d_t) QUERY(int, height, image2d_array_t) QUERY(int, height, image3d_t) QUERY(int, depth, image3d_t)
QUERY(size_t, array_size, image1d_array_t) QUERY(size_t, array_size, image2d_array_t)

#define DIMENSIONS(access)                                                                                                      \
  INLINED int2 get_image_dim(access image2d_t image) { return (int2)(get_image_width(image), get_image_height(image)); }        \
  INLINED int2 get_image_dim(access image2d_array_t image) { return (int2)(get_image_width(image), get_image_height(image)); }  \
  INLINED int4 get_image_dim(access image3d_t image) { return (int4)(get_image_width(image), get_image_height(image), get_image_depth(image), 0); }
DIMENSIONS(read_only) DIMENSIONS(write_only)
