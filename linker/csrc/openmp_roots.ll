; A GPU's link takes from OpenMP's device runtime only what is declared. LLVM's optimizer
; adds calls to these later, when it rewrites a kernel's state machine. Linking corrects the types.
declare void @__kmpc_barrier_simple_generic()
declare void @__kmpc_barrier_simple_spmd()
declare void @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_get_hardware_thread_id_in_block()
declare void @__kmpc_get_warp_size()
declare void @__kmpc_kernel_end_parallel()
declare void @__kmpc_kernel_parallel()
