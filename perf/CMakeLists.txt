add_library(segue_perf INTERFACE)
add_library(segue::perf ALIAS segue_perf)
target_include_directories(segue_perf INTERFACE include)
target_compile_features(segue_perf INTERFACE cxx_std_20)
