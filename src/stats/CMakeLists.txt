detect_layer(stats SOURCES metrics.cpp thresholds.cpp PUBLIC detect_base)
