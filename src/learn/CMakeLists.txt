find_package(Eigen3 REQUIRED)

detect_layer(learn
  SOURCES bigram_model.cpp forest.cpp linear_svm.cpp logistic.cpp
  PUBLIC detect_stats detect_store
  PRIVATE Eigen3::Eigen)
