find_package(nlohmann_json 3.12 REQUIRED GLOBAL)
find_package(spdlog REQUIRED)
find_package(OpenMP REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

detect_layer(base
  SOURCES files.cpp hash.cpp log.cpp options.cpp parallel.cpp process.cpp progress.cpp
  PUBLIC nlohmann_json::nlohmann_json
  PRIVATE spdlog::spdlog OpenMP::OpenMP_CXX OpenSSL::Crypto PkgConfig::xxhash ${CMAKE_DL_LIBS})
