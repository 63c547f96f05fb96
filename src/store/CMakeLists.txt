find_package(LibArchive REQUIRED GLOBAL)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)

detect_layer(store
  SOURCES bundle.cpp bundle_writer.cpp download.cpp hub.cpp journal.cpp model_files.cpp pickle.cpp resumable_file.cpp safetensors.cpp torch_file.cpp
  PUBLIC detect_base
  PRIVATE OpenMP::OpenMP_CXX LibArchive::LibArchive PkgConfig::curl)
