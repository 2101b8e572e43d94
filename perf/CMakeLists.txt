segue_library(perf SOURCES cpu_counters.cpp distribution.cpp)
