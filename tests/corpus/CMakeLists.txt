detect_tests(corpus SOURCES dataset_test.cpp reader_test.cpp)
