/* GPUs have shuffles and votes without a mask up to sm_62, and nvcc 12 builds for one of those unless it is told
 * otherwise. On later ones the lanes that are active take part. linker.MaskWarpInstructions does so for inline assembly. */
#pragma once

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
#define __nvvm_vote_all(...) __nvvm_vote_all_sync(__nvvm_activemask(), __VA_ARGS__)
#define __nvvm_vote_any(...) __nvvm_vote_any_sync(__nvvm_activemask(), __VA_ARGS__)
#define __nvvm_vote_ballot(...) __nvvm_vote_ballot_sync(__nvvm_activemask(), __VA_ARGS__)
#define __nvvm_shfl_idx_i32(...) __nvvm_shfl_sync_idx_i32(__nvvm_activemask(), __VA_ARGS__)
#define __nvvm_shfl_idx_f32(...) __nvvm_shfl_sync_idx_f32(__nvvm_activemask(), __VA_ARGS__)
#define __nvvm_shfl_up_i32(...) __nvvm_shfl_sync_up_i32(__nvvm_activemask(), __VA_ARGS__)
#define __nvvm_shfl_up_f32(...) __nvvm_shfl_sync_up_f32(__nvvm_activemask(), __VA_ARGS__)
#define __nvvm_shfl_down_i32(...) __nvvm_shfl_sync_down_i32(__nvvm_activemask(), __VA_ARGS__)
#define __nvvm_shfl_down_f32(...) __nvvm_shfl_sync_down_f32(__nvvm_activemask(), __VA_ARGS__)
#define __nvvm_shfl_bfly_i32(...) __nvvm_shfl_sync_bfly_i32(__nvvm_activemask(), __VA_ARGS__)
#define __nvvm_shfl_bfly_f32(...) __nvvm_shfl_sync_bfly_f32(__nvvm_activemask(), __VA_ARGS__)
#endif
