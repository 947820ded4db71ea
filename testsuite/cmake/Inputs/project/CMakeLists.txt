cmake_minimum_required(VERSION 3.25)
project(everything LANGUAGES C CXX CUDA)
enable_testing()
find_package(CUDAToolkit REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)

add_library(gain STATIC gain.cu)
add_library(kernel STATIC kernel.cu)
target_link_libraries(kernel PRIVATE gain)
set_target_properties(gain kernel PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_compile_options(kernel PRIVATE --extended-lambda -lineinfo -Xcompiler=-Wall)

add_library(shared SHARED shared.cu)

add_library(region STATIC region.c)
target_link_libraries(region PRIVATE OpenMP::OpenMP_C)
target_compile_options(region PRIVATE --offload-arch=cpu)

add_executable(main main.cpp scale.cl)
target_link_libraries(main PRIVATE kernel shared region CUDA::cudart)
add_test(NAME main COMMAND main)
