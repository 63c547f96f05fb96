detect_layer(experiment
  SOURCES config.cpp evaluation.cpp finishing.cpp fuse.cpp model.cpp score_row.cpp self_test.cpp train.cpp
  PUBLIC detect_fusion)

set_source_files_properties(model.cpp PROPERTIES COMPILE_DEFINITIONS DETECT_VERSION="${PROJECT_VERSION}")
