#pragma once

#include <zmq.h>

#include <memory>
#include <string_view>

namespace segue::bench {

/// Two connected in-process PAIR sockets, one for each thread.
class ZeroMqPair {
 public:
  ZeroMqPair() {
    const int high_water_mark = 4096;
    for (void* socket : {near(), far()}) {
      zmq_setsockopt(socket, ZMQ_SNDHWM, &high_water_mark, sizeof high_water_mark);
      zmq_setsockopt(socket, ZMQ_RCVHWM, &high_water_mark, sizeof high_water_mark);
    }
    zmq_bind(far(), "inproc://bench");
    zmq_connect(near(), "inproc://bench");
  }

  [[nodiscard]] void* near() const noexcept { return near_.get(); }
  [[nodiscard]] void* far() const noexcept { return far_.get(); }

  static void send(void* socket, std::string_view body) {
    zmq_send(socket, body.data(), body.size(), 0);
  }

  /// With `ZMQ_DONTWAIT` it polls. The message is used where it lies.
  template <class Use>
  static void receive(void* socket, int flags, Use use) {
    zmq_msg_t message;
    zmq_msg_init(&message);
    while (zmq_msg_recv(&message, socket, flags) < 0) {
    }
    use(std::string_view(static_cast<const char*>(zmq_msg_data(&message)), zmq_msg_size(&message)));
    zmq_msg_close(&message);
  }

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;
  Handle context_{zmq_ctx_new(), zmq_ctx_term};
  Handle near_{zmq_socket(context_.get(), ZMQ_PAIR), zmq_close};
  Handle far_{zmq_socket(context_.get(), ZMQ_PAIR), zmq_close};
};

}  // namespace segue::bench
