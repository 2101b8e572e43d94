find_package(PkgConfig REQUIRED)
pkg_check_modules(SEGUE_URING REQUIRED IMPORTED_TARGET liburing>=2.3)
pkg_check_modules(SEGUE_XXHASH REQUIRED IMPORTED_TARGET libxxhash>=0.8)

segue_library(io
  directory/directory.cpp
  directory/directory_input.cpp
  directory/directory_output.cpp
  directory/inbox.cpp
  directory/naming.cpp
  directory/place.cpp
  formats/charset/body_text.cpp
  formats/charset/iconv.cpp
  formats/charset/names.cpp
  formats/hl7/acknowledge.cpp
  formats/hl7/acknowledgement.cpp
  formats/hl7/batches.cpp
  formats/hl7/editing.cpp
  formats/hl7/escapes.cpp
  formats/hl7/header.cpp
  formats/hl7/index.cpp
  formats/hl7/labelling.cpp
  formats/hl7/path.cpp
  formats/hl7/reading.cpp
  formats/hl7/recode.cpp
  formats/hl7/shortcut.cpp
  formats/stencil.cpp
  framing/find_either.cpp
  framing/framer.cpp
  journal/archive.cpp
  journal/backup.cpp
  journal/catalog.cpp
  journal/disk.cpp
  journal/dump.cpp
  journal/format.cpp
  journal/headroom.cpp
  journal/journal.cpp
  journal/listing.cpp
  journal/log.cpp
  journal/memories.cpp
  journal/parking.cpp
  journal/pending_batch.cpp
  journal/reader.cpp
  journal/retention.cpp
  journal/reviver.cpp
  journal/salvage.cpp
  journal/scanner.cpp
  journal/scribe.cpp
  journal/survey.cpp
  journal/trail.cpp
  reactor/address.cpp
  reactor/cipher.cpp
  reactor/epoll_reactor.cpp
  reactor/network.cpp
  reactor/partial_frames.cpp
  reactor/reactor.cpp
  reactor/send_queue.cpp
  reactor/sideline.cpp
  reactor/sideline_output.cpp
  reactor/socket.cpp
  reactor/uring_reactor.cpp
  tcp/connection.cpp
  tcp/dialer.cpp
  tcp/endpoint.cpp
  tcp/framed_dialect.cpp
  tcp/inbound.cpp
  tcp/listener.cpp
  tcp/resolver.cpp
  tcp/sender.cpp
  tcp/subnet.cpp
  tcp/tcp.cpp
  tcp/tcp_input.cpp
  tcp/tcp_output.cpp
  tcp/window.cpp
)
target_link_libraries(segue_io PUBLIC segue::kernel PRIVATE PkgConfig::SEGUE_URING
                      PkgConfig::SEGUE_XXHASH)

if(SEGUE_REGEX)
  find_package(Boost 1.74 REQUIRED)
  pkg_check_modules(SEGUE_RE2 REQUIRED IMPORTED_TARGET re2)
  segue_library(regex formats/regex.cpp)
  target_link_libraries(segue_regex PUBLIC segue::kernel PRIVATE PkgConfig::SEGUE_RE2 Boost::headers)
endif()

if(SEGUE_JSON)
  find_package(simdjson REQUIRED)
  segue_library(json formats/json/document.cpp formats/json/tree.cpp)
  target_link_libraries(segue_json PUBLIC segue::io PRIVATE simdjson::simdjson)
endif()

if(SEGUE_XML)
  find_package(pugixml REQUIRED)
  segue_library(xml formats/xml/document.cpp formats/xml/markup.cpp formats/xml/path.cpp)
  target_link_libraries(segue_xml PUBLIC segue::io PRIVATE pugixml::pugixml)
endif()

if(SEGUE_LOOKUP OR SEGUE_JAVASCRIPT)
  find_library(SEGUE_CSV csv REQUIRED)
  segue_library(lookup formats/lookup/csv.cpp formats/lookup/table.cpp)
  target_link_libraries(segue_lookup PUBLIC segue::kernel PRIVATE ${SEGUE_CSV})
endif()

if(SEGUE_JAVASCRIPT)
  find_package(Boost 1.74 REQUIRED)
  pkg_check_modules(SEGUE_JSC REQUIRED IMPORTED_TARGET javascriptcoregtk-4.1>=2.42)
  foreach(prelude api lockdown)
    file(READ script/${prelude}.js ${prelude})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS script/${prelude}.js)
  endforeach()
  configure_file(script/preludes.hpp.in ${PROJECT_BINARY_DIR}/generated/io/script/preludes.hpp @ONLY)
  segue_library(javascript
    script/filter.cpp
    script/jsc.cpp
    script/program.cpp
    script/realm.cpp
    script/run.cpp
    script/syntax.cpp
  )
  target_include_directories(segue_javascript PRIVATE ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(segue_javascript PUBLIC segue::io segue::lookup
                        PRIVATE PkgConfig::SEGUE_JSC Boost::headers)
endif()

if(SEGUE_HISTORY)
  find_package(Boost 1.74 REQUIRED)
  find_package(SQLite3 3.35 REQUIRED)
  segue_library(history
    history/index.cpp
    history/indexer.cpp
    history/needle.cpp
    history/path.cpp
    history/records.cpp
    history/row.cpp
    history/search.cpp
    history/tables.cpp
    history/terms.cpp
    history/tracer.cpp
    history/view.cpp
    sqlite/database.cpp
  )
  target_link_libraries(segue_history PUBLIC segue::io
                        PRIVATE Boost::headers SQLite::SQLite3 PkgConfig::SEGUE_XXHASH)
endif()

if(SEGUE_TLS OR SEGUE_HTTP OR SEGUE_NATS)
  find_package(OpenSSL 3 REQUIRED)
  segue_library(tls tls/context.cpp tls/session.cpp tls/tls.cpp)
  target_link_libraries(segue_tls PUBLIC segue::io PRIVATE OpenSSL::SSL)
endif()

if(SEGUE_HTTP)
  find_package(Boost 1.74 REQUIRED)
  segue_library(http
    http/client.cpp
    http/fields.cpp
    http/http.cpp
    http/reader.cpp
    http/requests.cpp
    http/service.cpp
  )
  target_link_libraries(segue_http PUBLIC segue::tls PRIVATE Boost::headers OpenSSL::Crypto)
endif()

if(SEGUE_NATS)
  # Its CMake package names a static library that Debian does not ship.
  pkg_check_modules(SEGUE_LIBNATS REQUIRED IMPORTED_TARGET libnats>=3.4)
  segue_library(nats
    nats/broker.cpp
    nats/nats.cpp
    nats/papers.cpp
    nats/publisher.cpp
    nats/subscriber.cpp
    nats/tap.cpp
  )
  target_link_libraries(segue_nats PUBLIC segue::tls PRIVATE PkgConfig::SEGUE_LIBNATS)
endif()
