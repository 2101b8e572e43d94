find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

# All but main(), so that tests can link it.
add_library(segue_tools STATIC
  admin/api.cpp
  admin/control_socket.cpp
  admin/engine_operations.cpp
  admin/json.cpp
  admin/queue_operations.cpp
  admin/status.cpp
  cli/check.cpp
  cli/compare.cpp
  cli/control.cpp
  cli/doctor.cpp
  cli/listen.cpp
  cli/load.cpp
  cli/load_support.cpp
  cli/log.cpp
  cli/message_file.cpp
  cli/queues.cpp
  cli/remote.cpp
  cli/run.cpp
  cli/send.cpp
  cli/test.cpp
  cli/top.cpp
  cli/tune.cpp
  cli/upkeep.cpp
  config/condition.cpp
  config/configuration.cpp
  config/filter.cpp
  config/format_filters.cpp
  config/point.cpp
  config/resources.cpp
  config/route.cpp
  config/router_point.cpp
  config/table.cpp
  config/tcp_point.cpp
  config/values.cpp
  doctor/probes.cpp
  doctor/processors.cpp
  doctor/system.cpp
  figures.cpp
  files.cpp
  load/books.cpp
  load/comparison.cpp
  load/connect.cpp
  load/engine_target.cpp
  load/generator.cpp
  load/html.cpp
  load/plot.cpp
  load/report.cpp
  load/script.cpp
  load/search.cpp
  load/socket_target.cpp
  rehearsal/rehearsal.cpp
  rehearsal/stand_ins.cpp
  tuner/tuner.cpp
  watch/bottleneck.cpp
  watch/interval.cpp
  watch/screen.cpp
)
segue_target(segue_tools)
target_link_libraries(segue_tools PUBLIC segue::io segue::javascript segue::json segue::regex
                      segue::xml nlohmann_json::nlohmann_json
                      PRIVATE Boost::headers PkgConfig::hwloc spdlog::spdlog tomlplusplus::tomlplusplus)

add_executable(segue cli/load_commands.cpp cli/main.cpp cli/operator_commands.cpp)
segue_target(segue)
target_compile_definitions(segue PRIVATE SEGUE_VERSION="${PROJECT_VERSION}")
target_link_libraries(segue PRIVATE segue::mimalloc segue_tools CLI11::CLI11)
set_target_properties(segue PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
