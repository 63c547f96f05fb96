detect_tests(text SOURCES normalize_test.cpp tokenizer_test.cpp)
