// moodycamel's queue orders its own bookkeeping with bare fences, which ThreadSanitizer does not
// follow. What the queue carries is still checked: see MpmcQueue::take.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*,readability-identifier-naming)
extern "C" const char* __tsan_default_suppressions() { return "race:moodycamel::\n"; }
