detect_tests(fusion SOURCES simplex_test.cpp)
