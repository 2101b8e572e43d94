segue_library(perf cpu_counters.cpp distribution.cpp)
