# CMake reads this as it enables each language, after its own rules for the compiler.

# goffload links device code when it links the program. CMake would run nvlink first.
set(CMAKE_CUDA_COMPILER_HAS_DEVICE_LINK_PHASE FALSE)

# An OpenCL source is compiled by the last of these to be enabled.
foreach(_goffload_language C CXX)
  list(APPEND CMAKE_${_goffload_language}_SOURCE_FILE_EXTENSIONS cl)
endforeach()
