find_package(PkgConfig REQUIRED)
pkg_check_modules(SEGUE_URING REQUIRED IMPORTED_TARGET liburing>=2.3)

segue_library(io
  formats/hl7/acknowledgement.cpp
  formats/hl7/header.cpp
  framing/find_either.cpp
  framing/framer.cpp
  reactor/address.cpp
  reactor/epoll_reactor.cpp
  reactor/partial_frames.cpp
  reactor/reactor.cpp
  reactor/send_queue.cpp
  reactor/socket.cpp
  reactor/uring_reactor.cpp
  tcp/connection.cpp
  tcp/dialer.cpp
  tcp/endpoint.cpp
  tcp/inbound.cpp
  tcp/listener.cpp
  tcp/resolver.cpp
  tcp/tcp.cpp
  tcp/tcp_input.cpp
  tcp/tcp_output.cpp
  tcp/window.cpp
)
target_link_libraries(segue_io PUBLIC segue::kernel PRIVATE PkgConfig::SEGUE_URING)
