find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)

# The console's libraries are the distribution's, and are bundled with it into one script.
find_program(SEGUE_ESBUILD esbuild REQUIRED)
set(SEGUE_SCRIPT_PATH "/usr/share/nodejs:/usr/share/javascript" CACHE STRING
    "Where React, Chart.js, dagre and jsdiff are")
file(GLOB_RECURSE console_sources CONFIGURE_DEPENDS console/*.ts console/*.tsx)
add_custom_command(OUTPUT console.js DEPENDS ${console_sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${SEGUE_SCRIPT_PATH}
          ${SEGUE_ESBUILD} ${CMAKE_CURRENT_SOURCE_DIR}/console/main.tsx --outfile=console.js
          --bundle --minify --target=es2020 --jsx=automatic --legal-comments=eof --log-level=warning)

add_library(segue_embedded OBJECT embedded.cpp ${CMAKE_CURRENT_BINARY_DIR}/console.js)
segue_target(segue_embedded)
target_compile_definitions(segue_embedded PRIVATE SEGUE_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
                           SEGUE_BINARY_DIR="${CMAKE_CURRENT_BINARY_DIR}")
set(embedded_files admin/openapi.json console/console.css console/icon.svg console/index.html
                   starter.toml)
list(TRANSFORM embedded_files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set_source_files_properties(embedded.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  OBJECT_DEPENDS "${embedded_files};${CMAKE_CURRENT_BINARY_DIR}/console.js")

# All but main(), so that tests can link it.
add_library(segue_tools STATIC
  access/accounts.cpp
  access/secrets.cpp
  access/sessions.cpp
  admin/api.cpp
  admin/audit.cpp
  admin/call.cpp
  admin/control_socket.cpp
  admin/engine_operations.cpp
  admin/front_door.cpp
  admin/json.cpp
  admin/message_operations.cpp
  admin/metrics.cpp
  admin/openapi.cpp
  admin/path_view.cpp
  admin/queue_operations.cpp
  admin/status.cpp
  admin/view_operations.cpp
  cli/check.cpp
  cli/compare.cpp
  cli/control.cpp
  cli/doctor.cpp
  cli/init.cpp
  cli/listen.cpp
  cli/load.cpp
  cli/load_support.cpp
  cli/log.cpp
  cli/message_file.cpp
  cli/messages.cpp
  cli/queues.cpp
  cli/remote.cpp
  cli/run.cpp
  cli/send.cpp
  cli/services.cpp
  cli/test.cpp
  cli/top.cpp
  cli/tune.cpp
  cli/upkeep.cpp
  cli/users.cpp
  config/condition.cpp
  config/configuration.cpp
  config/connections.cpp
  config/directory_point.cpp
  config/filter.cpp
  config/format_filters.cpp
  config/http_point.cpp
  config/nats_point.cpp
  config/point.cpp
  config/resources.cpp
  config/route.cpp
  config/router_point.cpp
  config/services.cpp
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
  notify/board.cpp
  notify/census.cpp
  notify/watch.cpp
  notify/webhook.cpp
  rehearsal/rehearsal.cpp
  rehearsal/stand_ins.cpp
  tuner/tuner.cpp
  watch/bottleneck.cpp
  watch/interval.cpp
  watch/screen.cpp
  web/server.cpp
)
segue_target(segue_tools)
target_link_libraries(segue_tools
  PUBLIC segue::history segue::http segue::io segue::javascript segue::json segue::nats
         segue::regex segue::xml nlohmann_json::nlohmann_json
  PRIVATE segue_embedded Boost::headers CURL::libcurl OpenSSL::SSL PkgConfig::hwloc
          PkgConfig::sodium PkgConfig::systemd spdlog::spdlog tomlplusplus::tomlplusplus)
# Clang warns of what Boost 1.74 does within Beast.
target_compile_options(segue_tools PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

add_executable(segue cli/load_commands.cpp cli/main.cpp cli/operator_commands.cpp cli/reference.cpp)
segue_target(segue)
target_compile_definitions(segue PRIVATE SEGUE_VERSION="${PROJECT_VERSION}")
target_link_libraries(segue PRIVATE segue::mimalloc segue_tools CLI11::CLI11)
set_target_properties(segue PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
