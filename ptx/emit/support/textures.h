/* The runtime has put its functions at the start of each texture. */

typedef const struct goffload_texture *texture;

u64 goffload_fetch(texture t, u32 how, u32 x, u32 y, u32 z, u32 layer, u32 level) { return t->fetch(t, how, x, y, z, layer, level); }
u32 goffload_slope(texture t, u32 x, u32 y, u32 z) { return t->slope(t, x, y, z); }
void *goffload_locate(texture t, u32 size, u32 clamps, int x, int y, int z) { return t->locate(t, size, clamps, x, y, z); }
u32 goffload_extent(texture t, u32 axis) { return t->measure(t, axis); }
