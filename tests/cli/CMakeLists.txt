add_executable(test_cli class_test.cpp data_test.cpp eval_test.cpp experiment_test.cpp generate_test.cpp install_test.cpp methods_test.cpp papers_test.cpp perturb_test.cpp scale_test.cpp score_test.cpp train_test.cpp)
target_link_libraries(test_cli PRIVATE detect_store test_support LibArchive::LibArchive)
target_compile_definitions(test_cli PRIVATE DETECT_BINARY="$<TARGET_FILE:detect>" DETECT_PANDOC="${PANDOC}")
target_precompile_headers(test_cli PRIVATE command_line.hpp)
add_dependencies(test_cli detect)
gtest_discover_tests(test_cli DISCOVERY_MODE PRE_TEST)
set_source_files_properties(install_test.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
  "DETECT_CMAKE=\"${CMAKE_COMMAND}\";DETECT_GENERATOR=\"${CMAKE_GENERATOR}\";DETECT_MAKE=\"${CMAKE_MAKE_PROGRAM}\";DETECT_COMPILER=\"${CMAKE_CXX_COMPILER}\"")
