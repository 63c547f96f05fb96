detect_layer(fusion SOURCES cascade.cpp combination.cpp load.cpp selection.cpp weights.cpp PUBLIC detect_detectors)
