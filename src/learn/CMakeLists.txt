find_package(Eigen3 REQUIRED)
find_package(hwy REQUIRED GLOBAL)
find_library(SVM svm REQUIRED)
find_library(XGBOOST xgboost REQUIRED)

detect_layer(learn
  SOURCES bigram_model.cpp forest.cpp linear_svm.cpp logistic.cpp mixture.cpp search.cpp stackers.cpp umap.cpp
          parser/parser.cpp parser/perceptron.cpp parser/tagger.cpp parser/transitions.cpp
  PUBLIC detect_text detect_stats detect_store
  PRIVATE Eigen3::Eigen hwy::hwy_contrib OpenMP::OpenMP_CXX ${SVM} ${XGBOOST})
