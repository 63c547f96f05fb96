detect_layer(report SOURCES metrics_table.cpp score_writer.cpp PUBLIC detect_experiment)
