detect_layer(detectors
  SOURCES base_model.cpp cached.cpp curvature.cpp detector.cpp encoder.cpp encoder_training.cpp kinds.cpp one_pass.cpp perturbation.cpp probe.cpp published.cpp
          splices.cpp stretches.cpp style_features.cpp stylometry.cpp tfidf_svm.cpp windows.cpp
  PUBLIC detect_attacks detect_learn
  PRIVATE hwy::hwy_contrib)
