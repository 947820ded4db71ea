#define KERNEL __kernel void
#define GLOBAL __global
#define SHARED __local
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define ADD atomic_add
#define TX (int)get_local_id(0)
#define TY (int)get_local_id(1)
#define BX (int)get_group_id(0)
#define BY (int)get_group_id(1)
#define WIDTH (int)get_local_size(0)
#define BLOCKS (int)get_num_groups(0)
#include "kernels.h"
