int helper(int x) { return FACTOR * x; }

kernel void scale(global int *x, local int *mirror) {
  mirror[get_local_size(0) - 1 - get_local_id(0)] = helper(x[get_global_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = mirror[get_local_id(0)];
}

kernel void other(global int *x) { *x = 0; }
