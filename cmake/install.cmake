# PREFIX/share/detect has the layout of a checkout, so that configs find their examples.
install(TARGETS detect RUNTIME DESTINATION bin)
install(TARGETS detect_library EXPORT detect LIBRARY DESTINATION lib)
install(FILES include/detect/detect.hpp DESTINATION include/detect)
install(DIRECTORY models configs examples docs DESTINATION share/detect)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/detect)
install(PROGRAMS scripts/slurm DESTINATION bin RENAME detect-slurm)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(detectConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT detect NAMESPACE detect:: FILE detectConfig.cmake DESTINATION lib/cmake/detect)
install(FILES ${PROJECT_BINARY_DIR}/detectConfigVersion.cmake DESTINATION lib/cmake/detect)
