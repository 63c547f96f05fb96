add_library(detect_library SHARED scorer.cpp)
target_include_directories(detect_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
add_library(detect::detect ALIAS detect_library)
target_compile_features(detect_library PUBLIC cxx_std_20)
target_compile_options(detect_library PRIVATE -O1)
target_link_libraries(detect_library PRIVATE detect_experiment)
target_link_options(detect_library PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(detect_library PROPERTIES
  OUTPUT_NAME detect EXPORT_NAME detect SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
