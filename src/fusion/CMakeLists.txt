detect_layer(fusion SOURCES load.cpp simplex.cpp PUBLIC detect_detectors)
