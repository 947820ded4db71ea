# Written by "goffload toolchain". It sets no CMAKE_SYSTEM_NAME, which would make
# the build a cross build.

# These links take the clang and the toolkit from goffload.cfg, beside them.
set(CMAKE_C_COMPILER "${CMAKE_CURRENT_LIST_DIR}/bin/goffload")
set(CMAKE_CXX_COMPILER "${CMAKE_CURRENT_LIST_DIR}/bin/goffload++")
set(CMAKE_CUDA_COMPILER "${CMAKE_CURRENT_LIST_DIR}/bin/goffload++")

if(NOT DEFINED CUDAToolkit_ROOT)
  set(CUDAToolkit_ROOT @TOOLKIT@)
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CUDAToolkit_ROOT)

foreach(_goffload_language C CXX CUDA)
  if(NOT CMAKE_USER_MAKE_RULES_OVERRIDE_${_goffload_language})
    set(CMAKE_USER_MAKE_RULES_OVERRIDE_${_goffload_language} "${CMAKE_CURRENT_LIST_DIR}/rules.cmake")
  endif()
endforeach()

# With no architectures named, goffload's default applies: portable PTX and a CPU image.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
  set(CMAKE_CUDA_ARCHITECTURES OFF CACHE STRING "CUDA architectures")
endif()

# For "native" CMake leaves the PTX out, and the device that it found may be the CPU.
if(CMAKE_CUDA_ARCHITECTURES STREQUAL "native" OR "$ENV{CUDAARCHS}" STREQUAL "native")
  set(CMAKE_CUDA_FLAGS_INIT "--offload-arch=cpu")
endif()

# For "ctest -T memcheck". CTest reads goffload check's reports as compute-sanitizer's.
set(MEMORYCHECK_COMMAND "${CMAKE_CURRENT_LIST_DIR}/bin/goffload-check" CACHE FILEPATH "The command that checks tests")
set(MEMORYCHECK_TYPE CudaSanitizer CACHE STRING "The format of its reports")
set(MEMORYCHECK_COMMAND_OPTIONS "--leak-check no" CACHE STRING "Its options")
