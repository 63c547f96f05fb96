detect_layer(detectors
  SOURCES curvature.cpp detector.cpp encoder.cpp encoder_training.cpp kinds.cpp one_pass.cpp
          style_features.cpp stylometry.cpp tfidf_svm.cpp windows.cpp
  PUBLIC detect_corpus detect_learn detect_nn)
