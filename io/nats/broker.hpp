#pragma once

#include <nats/nats.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <segue/nats.hpp>

namespace segue::nats {

template <auto Destroy>
struct Destroyer {
  void operator()(auto* object) const noexcept { Destroy(object); }
};

/// One of the library's objects.
template <class T, auto Destroy>
using Owned = std::unique_ptr<T, Destroyer<Destroy>>;
using Parcel = Owned<natsMsg, natsMsg_Destroy>;
using Subscription = Owned<natsSubscription, natsSubscription_Destroy>;

inline std::string_view body_of(const natsMsg& parcel) noexcept {
  return {natsMsg_GetData(&parcel), static_cast<std::size_t>(natsMsg_GetDataLength(&parcel))};
}

/// What the library leaves a code at unless the broker names one.
inline const auto no_code = std::bit_cast<jsErrCode>(0);

/// Throws `std::runtime_error` for a failure, as "cannot", `what`, and the library's reason.
void expect(natsStatus status, std::string_view what);

/// A connection on which the stream is known to exist. It never reconnects: the library would
/// send what it had buffered past what was lost. All calls block, and throw `std::runtime_error`.
class Broker {
 public:
  /// The library delays writes by a millisecond unless told otherwise.
  enum class Writes : std::uint8_t { at_once, gathered };

  Broker(const Options& options, Writes writes);

  [[nodiscard]] natsConnection* connection() const noexcept { return connection_.get(); }
  [[nodiscard]] jsCtx* jetstream() const noexcept { return jetstream_.get(); }
  [[nodiscard]] std::int64_t timeout_ms() const noexcept { return timeout_ms_; }
  [[nodiscard]] std::int64_t max_payload() const noexcept {
    return natsConnection_GetMaxPayload(connection());
  }
  [[nodiscard]] std::string address() const;

  /// A subject for answers. This followed by any one word comes to `next_answer`.
  [[nodiscard]] const std::string& inbox() const noexcept { return inbox_; }
  natsStatus next_answer(Parcel& answer, std::int64_t within_ms) const noexcept;

 private:
  void connect(const Options& options, Writes writes);
  void open_inbox();
  void find_stream(const Options& options) const;

  std::int64_t timeout_ms_;
  Owned<natsConnection, natsConnection_Destroy> connection_;
  Owned<jsCtx, jsCtx_Destroy> jetstream_;
  std::string inbox_;
  Subscription answers_;
};

/// Null if it has none of that name.
const char* header_of(natsMsg& parcel, const char* name) noexcept;

std::string consumer_of(const Options& options, std::size_t partition);
std::string subject_of(const Options& options, std::size_t partition);

}  // namespace segue::nats
