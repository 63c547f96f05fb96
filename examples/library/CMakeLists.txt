cmake_minimum_required(VERSION 3.20)
project(score_files LANGUAGES CXX)

if(NOT TARGET detect::detect)
  find_package(detect REQUIRED)
endif()
add_executable(score_files score_files.cpp)
target_link_libraries(score_files PRIVATE detect::detect)
