#include "tests/fuzz/fuzzer.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  segue::fuzz::try_one(segue::fuzz::Choices({bytes, size}));
  return 0;
}
