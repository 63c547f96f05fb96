# A project of its own for scripts/check-gpu, and a part of the tests too.
cmake_minimum_required(VERSION 3.20)
if(NOT TARGET detect_nn_core)
  project(detect_gpu_check LANGUAGES CXX)
  set(CMAKE_CXX_STANDARD 20)
  add_compile_options(-O2)
  # libtorch's own dependencies are found when it is loaded, not by the linker.
  add_link_options(-Wl,--allow-shlib-undefined)
  include(../../src/nn/core/core.cmake)
endif()

add_executable(gpu_check check.cpp)
target_link_libraries(gpu_check PRIVATE detect_nn_core)
add_test(NAME GpuCheck.AgreesWithTheCpu COMMAND gpu_check compare)
