# An ordinary CMake project for nvcc.
cmake_minimum_required(VERSION 3.25)
project(examples LANGUAGES CUDA)
include(CTest)

foreach(name reduce race)
  add_executable(${name} ${name}.cu)
  target_compile_options(${name} PRIVATE -lineinfo)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
