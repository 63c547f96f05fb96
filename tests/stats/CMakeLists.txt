detect_tests(stats SOURCES stats_test.cpp)
