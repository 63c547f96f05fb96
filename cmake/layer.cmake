# detect_layer(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...]) makes the library detect_NAME.
# PUBLIC lists the libraries that its headers in include/detect/NAME need; PRIVATE, the rest.
function(detect_layer name)
  cmake_parse_arguments(LAYER "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(detect_${name} STATIC ${LAYER_SOURCES})
  target_include_directories(detect_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(detect_${name} PUBLIC ${LAYER_PUBLIC} PRIVATE ${LAYER_PRIVATE})
endfunction()
