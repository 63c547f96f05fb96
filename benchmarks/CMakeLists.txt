add_executable(time_kernels time_kernels.cpp)
target_include_directories(time_kernels PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(time_kernels PRIVATE detect_nn detect_learn detect_highway)
target_compile_options(time_kernels PRIVATE -O1)
