#pragma once

/// Each enters the contests of one kind of work.
namespace segue::bench {

void enter_throughput();
void enter_round_trip();
void enter_router_hop();
void enter_ring();
void enter_framed_relay();
void enter_mllp_relay();
void enter_disk_relay();
void enter_ack_time();
void enter_backlog();
void enter_search();
void enter_directory();
void enter_http_input();
void enter_jetstream();
void enter_throttle();
void enter_realtime();
void enter_parallel();
void enter_fields();
void enter_many_routes();
void enter_shapes();
void enter_idle();

}  // namespace segue::bench
