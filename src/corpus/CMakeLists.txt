find_package(ZLIB REQUIRED)
find_program(PANDOC pandoc REQUIRED)
find_program(PDFTOTEXT pdftotext REQUIRED)
pkg_check_modules(parquet REQUIRED IMPORTED_TARGET GLOBAL parquet)

detect_layer(corpus
  SOURCES artifacts.cpp byte_stream.cpp column_mapper.cpp dataset.cpp document.cpp file_reader.cpp filters.cpp known_sets.cpp near_duplicates.cpp
          path_tags.cpp preprocessing.cpp reader.cpp records.cpp sampling.cpp shard.cpp splitting.cpp
          essays/archive.cpp essays/converter.cpp essays/names.cpp essays/pandoc.cpp essays/pdf.cpp essays/pdf_lines.cpp
          formats/conllu.cpp formats/delimited.cpp formats/json.cpp formats/parquet.cpp
  PUBLIC detect_text
  PRIVATE detect_store ZLIB::ZLIB LibArchive::LibArchive PkgConfig::parquet)
target_compile_definitions(detect_corpus PRIVATE DETECT_PANDOC="${PANDOC}" DETECT_PDFTOTEXT="${PDFTOTEXT}")
