; A GPU's link takes from OpenMP's device runtime only what is declared. LLVM's optimizer
; adds calls to these later, when it rewrites a kernel's state machine. Linking corrects the types.
declare void @__kmpc_barrier_simple_generic()
declare void @__kmpc_barrier_simple_spmd()
declare void @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_get_hardware_thread_id_in_block()
declare void @__kmpc_get_warp_size()
declare void @__kmpc_kernel_end_parallel()
declare void @__kmpc_kernel_parallel()

; libomptarget connects an image for AMD to its server if it finds the second, which stays only if a region prints.
@goffload_rpc_client = linkonce protected addrspace(1) externally_initialized global [69 x i64] zeroinitializer
@__llvm_libc_rpc_client = linkonce protected addrspace(1) global ptr addrspacecast (ptr addrspace(1) @goffload_rpc_client to ptr)
