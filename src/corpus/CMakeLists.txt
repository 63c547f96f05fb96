find_package(ZLIB REQUIRED)

detect_layer(corpus
  SOURCES byte_stream.cpp dataset.cpp document.cpp json_lines.cpp preprocessing.cpp reader.cpp sampling.cpp
  PUBLIC detect_text
  PRIVATE ZLIB::ZLIB)
