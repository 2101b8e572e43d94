# The peers are for comparison only, so their absence must not stop a build of the product.
find_package(benchmark QUIET)
find_package(TBB QUIET)
find_library(SEGUE_ZMQ zmq)
find_path(SEGUE_ATOMIC_QUEUE_DIR atomic_queue/atomic_queue.h)
find_path(SEGUE_BOOST_DIR boost/lockfree/spsc_queue.hpp)
find_path(SEGUE_READER_WRITER_QUEUE_DIR readerwriterqueue.h PATH_SUFFIXES readerwriterqueue)
find_program(SEGUE_HAPROXY haproxy PATHS /usr/sbin)
find_program(SEGUE_NATS_SERVER nats-server PATHS /usr/sbin)
find_program(SEGUE_NGINX nginx PATHS /usr/sbin)
find_program(SEGUE_OPENSSL openssl)
foreach(needed benchmark_FOUND TBB_FOUND SEGUE_ZMQ SEGUE_ATOMIC_QUEUE_DIR SEGUE_BOOST_DIR
               SEGUE_READER_WRITER_QUEUE_DIR SEGUE_HAPROXY SEGUE_NATS_SERVER SEGUE_OPENSSL
               SEGUE_NGINX SEGUE_PROGRAM)
  if(NOT ${needed})
    message(STATUS "No benchmarks, for want of ${needed}; tools/bench.sh installs the peers")
    return()
  endif()
endforeach()

add_executable(segue_bench EXCLUDE_FROM_ALL
  main.cpp
  rows/ack_time.cpp
  rows/backlog.cpp
  rows/directory.cpp
  rows/disk_relay.cpp
  rows/fields.cpp
  rows/framed_relay.cpp
  rows/http_input.cpp
  rows/idle.cpp
  rows/jetstream.cpp
  rows/many_routes.cpp
  rows/mllp_relay.cpp
  rows/parallel.cpp
  rows/realtime.cpp
  rows/ring.cpp
  rows/round_trip.cpp
  rows/router_hop.cpp
  rows/search.cpp
  rows/shapes.cpp
  rows/throttle.cpp
  rows/throughput.cpp
  support/contest.cpp
  support/cores.cpp
  support/counters.cpp
  support/preloaded.cpp
  support/results.cpp
  support/servers.cpp
  support/sockets.cpp
)
segue_target(segue_bench)
set_target_properties(segue_bench PROPERTIES UNITY_BUILD OFF) # Rows use the same private names.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_compile_options(segue_bench PRIVATE -Wno-stringop-overflow) # A false alarm in moodycamel
endif()
add_dependencies(segue_bench segue)
target_include_directories(segue_bench SYSTEM PRIVATE
  ${SEGUE_CONCURRENTQUEUE_DIR} ${SEGUE_ATOMIC_QUEUE_DIR} ${SEGUE_BOOST_DIR}
  ${SEGUE_READER_WRITER_QUEUE_DIR})
target_compile_definitions(segue_bench PRIVATE
  SEGUE_PROGRAM="$<TARGET_FILE:segue>"
  SEGUE_SCRATCH="${CMAKE_CURRENT_BINARY_DIR}"
  SEGUE_PEERS="${CMAKE_CURRENT_SOURCE_DIR}/peers"
  SEGUE_OPENSSL="${SEGUE_OPENSSL}"
  SEGUE_NGINX="${SEGUE_NGINX}"
  SEGUE_HAPROXY="${SEGUE_HAPROXY}"
  SEGUE_NATS_SERVER="${SEGUE_NATS_SERVER}")
target_link_libraries(segue_bench PRIVATE
  segue::mimalloc segue_tools benchmark::benchmark TBB::tbb ${SEGUE_ZMQ})
