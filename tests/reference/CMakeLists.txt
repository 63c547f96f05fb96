add_executable(probe probe.cpp)
target_link_libraries(probe PRIVATE detect_nn detect_text)
target_compile_options(probe PRIVATE -O0)
