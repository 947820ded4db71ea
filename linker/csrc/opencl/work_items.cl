/* OpenCL's work-item functions for NVIDIA's driver. That passes the global offset in environment registers, and
 * may run one range as several grids. libclc reads only the grid's own registers. */
#define READ(name) ({ uint value; __asm__("mov.u32 %0, %%" name ";" : "=r"(value)); value; })
#define CHOOSE(x, y, z, beyond) (size_t)(dimension == 0 ? (x) : dimension == 1 ? (y) : dimension == 2 ? (z) : (beyond))
#define OF_GRID(name, beyond) \
  CHOOSE(__nvvm_read_ptx_sreg_##name##_x(), __nvvm_read_ptx_sreg_##name##_y(), __nvvm_read_ptx_sreg_##name##_z(), beyond)

/* The range's numbers for the first group and the first item of this grid. */
#define FIRST_GROUP CHOOSE(READ("envreg0"), READ("envreg1"), READ("envreg2"), 0)
#define FIRST_ITEM CHOOSE(READ("envreg3"), READ("envreg4"), READ("envreg5"), 0)

BUILTIN size_t get_local_id(uint dimension) { return OF_GRID(tid, 0); }
BUILTIN size_t get_local_size(uint dimension) { return OF_GRID(ntid, 1); }
BUILTIN size_t get_group_id(uint dimension) { return FIRST_GROUP + OF_GRID(ctaid, 0); }
BUILTIN size_t get_num_groups(uint dimension) { return CHOOSE(READ("envreg6"), READ("envreg7"), READ("envreg8"), 1); }
BUILTIN size_t get_global_size(uint dimension) { return get_num_groups(dimension) * get_local_size(dimension); }
BUILTIN size_t get_global_offset(uint dimension) { return FIRST_ITEM - FIRST_GROUP * get_local_size(dimension); }
BUILTIN size_t get_global_id(uint dimension) {
  return FIRST_ITEM + OF_GRID(ctaid, 0) * get_local_size(dimension) + get_local_id(dimension);
}

BUILTIN size_t get_enqueued_local_size(uint dimension) { return get_local_size(dimension); }
BUILTIN size_t get_local_linear_id(void) { return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0); }

BUILTIN size_t get_global_linear_id(void) {
  size_t id = 0;
  for (int d = 2; d >= 0; d--) id = id * get_global_size(d) + get_global_id(d) - get_global_offset(d);
  return id;
}
