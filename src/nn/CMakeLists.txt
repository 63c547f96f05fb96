include(core/core.cmake)
find_package(dnnl REQUIRED)

# AVX-512 with and without VNNI, AVX2, NEON and the baseline are enough; vectors of unknown size cannot be kept in arrays.
add_library(detect_highway INTERFACE)
target_link_libraries(detect_highway INTERFACE hwy::hwy)
target_compile_definitions(detect_highway INTERFACE
  "HWY_DISABLED_TARGETS=((HWY_AVX3_DL-1)|HWY_SSE4|HWY_SSSE3|HWY_ALL_SVE)")

# Without the first, GCC keeps a tile's sums in memory. The loops also read vectors back as another type.
set_source_files_properties(cpu/attention.cpp cpu/integer_attention.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>;-fno-strict-aliasing")

detect_layer(nn
  SOURCES batcher.cpp classifier.cpp cost.cpp language_model.cpp model_config.cpp probe.cpp runtime.cpp span_filler.cpp team.cpp trainer.cpp weights.cpp word_guesser.cpp
          cpu/attention.cpp cpu/integer_attention.cpp cpu/int8_kernels.cpp cpu/panel.cpp cpu/quantized_matrix.cpp cpu/training_kernels.cpp cpu/vector_loops.cpp
  PUBLIC detect_store
  PRIVATE detect_nn_core DNNL::dnnl detect_highway OpenMP::OpenMP_CXX)

foreach(header algorithm common/error context rendezvous/store transport/device)
  file(GENERATE OUTPUT stand-ins/gloo/${header}.h CONTENT "#include \"nn/gloo_names.hpp\"\n")
endforeach()
set_source_files_properties(team.cpp PROPERTIES
  COMPILE_DEFINITIONS USE_C10D_GLOO
  COMPILE_OPTIONS "-isystem${TORCH_HEADERS}/torch/csrc/api/include;-I${CMAKE_CURRENT_BINARY_DIR}/stand-ins;-O0")
