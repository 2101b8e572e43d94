#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <segue/engine_options.hpp>

/// Any thread may call these. Each worker then makes its own reactor.
namespace segue::io {

enum class Backend : std::uint8_t {
  automatic,  ///< io_uring where the kernel allows it and the engine has threads; else epoll.
  uring,      ///< Without threads, the engine must then be made, polled and stopped by one thread.
  epoll,
};

struct ReactorOptions {
  Backend backend = Backend::automatic;

  /// What the unfinished frames of one worker's connections may hold together. Past it, the largest
  /// stalled one loses its connection. It is never less than twice a point's `max_frame`. As
  /// their buffers grow by doubling, they can take twice this in memory.
  std::size_t partial_frame_bytes = std::size_t{160} << 20;
};

/// A value for `EngineOptions::io`.
std::function<std::unique_ptr<IoLoop>(Worker&)> reactor(ReactorOptions options = {});

/// Why this process cannot use io_uring, if it cannot.
std::optional<std::string> uring_refusal();

}  // namespace segue::io
