find_package(CLI11 REQUIRED)

add_executable(detect calibrate.cpp data.cpp eval.cpp fuse.cpp main.cpp models.cpp perturb.cpp score.cpp shared.cpp streaming.cpp train.cpp)
target_include_directories(detect PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(detect PRIVATE detect_report CLI11::CLI11)
add_dependencies(detect detect_library)  # So that whatever has been built can be installed.
# Nothing here is hot, and optimising CLI11 would double the time to build it.
target_compile_options(detect PRIVATE -O0)
target_precompile_headers(detect PRIVATE <CLI/CLI.hpp> <nlohmann/json.hpp> <format>)
set_target_properties(detect PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
