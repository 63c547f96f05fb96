cmake_minimum_required(VERSION 3.25)
project(detect VERSION 0.3.0 LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The layers go into both the program and the shared library, which shows only its own header.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

find_package(PkgConfig REQUIRED)
include(cmake/layer.cmake)

# Each layer uses only those before it.
foreach(layer base text stats store corpus learn nn attacks detectors fusion experiment report library cli)
  add_subdirectory(src/${layer})
endforeach()

include(cmake/install.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
  add_subdirectory(examples/library)
endif()
