#include "tools/load/books.hpp"

#include <algorithm>

namespace segue::load {

void Books::answer(std::string_view stamp, bool is_positive) {
  const std::optional<Serial> serial = script_.find_stamp(stamp);
  if (!was_sent(serial)) {
    ++faults.unknown;
  } else if (streams[serial->stream].answers.mark(serial->sequence) != Roll::Mark::repeated) {
    count_answer(*serial, is_positive);
  } else if (!is_positive) {  // Enhanced mode answers twice.
    ++faults.refused;
  }
}

void Books::answer_oldest(std::size_t stream, bool is_positive) {
  const Serial oldest{stream, streams[stream].answered};
  was_sent(oldest) ? count_answer(oldest, is_positive) : void(++faults.unknown);
}

void Books::take(std::size_t stream, std::uint64_t count) {
  for (std::uint64_t index = 0; times_answers && index < count; ++index) {
    time({stream, streams[stream].answered + index}, *answer_ns);
  }
  if (count > 0) note_answers(stream, count);
}

void Books::arrive(std::string_view body, Bytes bytes) {
  const std::optional<Serial> serial = script_.find_stamp(body);
  if (!was_sent(serial)) [[unlikely]] {
    ++faults.unknown;
    return;
  }
  if (bytes == Bytes::must_stay && !script_.is_intact(*serial, body)) ++faults.damaged;
  Roll& arrivals = streams[serial->stream].arrivals;
  const std::uint64_t next_before = arrivals.next();
  const Roll::Mark mark = arrivals.mark(serial->sequence);
  if (mark == Roll::Mark::repeated) [[unlikely]] {
    ++faults.duplicated;
    return;
  }
  if (mark == Roll::Mark::late) ++faults.reordered;
  passed += arrivals.next() - next_before;
  ++arrived;
  time(*serial, *arrival_ns);
}

void Books::sight(Serial serial) noexcept { time(serial, *arrival_ns); }

inline bool Books::was_sent(const std::optional<Serial>& serial) const noexcept {
  return serial && serial->stream < streams.size() &&
         serial->sequence < streams[serial->stream].sent;
}

void Books::count_answer(Serial serial, bool is_positive) {
  if (!is_positive) ++faults.refused;
  time(serial, *answer_ns);
  note_answers(serial.stream, 1);
}

inline void Books::note_answers(std::size_t stream, std::uint64_t count) {
  streams[stream].answered += count;
  answered += count;
  if (answered_streams.empty() || answered_streams.back() != stream) {
    answered_streams.push_back(stream);
  }
}

inline void Books::time(Serial serial, FineHistogram& histogram) const noexcept {
  const std::optional<Moment> due = streams[serial.stream].timeline.due(serial.sequence);
  if (due && *due >= timed_from) {
    histogram.record(static_cast<std::uint64_t>(std::max<Moment>(looked_at - *due, 0)));
  }
}

}  // namespace segue::load
