segue_library(io PARTS kernel MODULES liburing>=2.3 libxxhash>=0.8 SOURCES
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

if(SEGUE_REGEX)
  segue_library(regex PARTS kernel MODULES re2 SOURCES formats/regex.cpp)
  segue_use_boost(regex)
endif()

if(SEGUE_JSON)
  segue_library(json PARTS io MODULES simdjson SOURCES formats/json/document.cpp formats/json/tree.cpp)
endif()

if(SEGUE_XML)
  segue_library(xml PARTS io MODULES pugixml
                SOURCES formats/xml/document.cpp formats/xml/markup.cpp formats/xml/path.cpp)
endif()

if(SEGUE_LOOKUP OR SEGUE_JAVASCRIPT)
  find_library(SEGUE_CSV csv REQUIRED)
  segue_library(lookup PARTS kernel LIBRARIES csv SOURCES formats/lookup/csv.cpp formats/lookup/table.cpp)
endif()

if(SEGUE_JAVASCRIPT)
  foreach(prelude api lockdown)
    file(READ script/${prelude}.js ${prelude})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS script/${prelude}.js)
  endforeach()
  configure_file(script/preludes.hpp.in ${PROJECT_BINARY_DIR}/generated/io/script/preludes.hpp @ONLY)
  segue_library(javascript PARTS io lookup MODULES javascriptcoregtk-4.1>=2.42 SOURCES
    script/filter.cpp
    script/jsc.cpp
    script/program.cpp
    script/realm.cpp
    script/run.cpp
    script/syntax.cpp
  )
  segue_use_boost(javascript)
  target_include_directories(segue_javascript PRIVATE ${PROJECT_BINARY_DIR}/generated)
endif()

if(SEGUE_HISTORY)
  segue_library(history PARTS io MODULES sqlite3>=3.35 libxxhash SOURCES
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
  segue_use_boost(history)
endif()

if(SEGUE_TLS OR SEGUE_HTTP OR SEGUE_NATS)
  segue_library(tls PARTS io MODULES openssl>=3 SOURCES tls/context.cpp tls/session.cpp tls/tls.cpp)
endif()

if(SEGUE_HTTP)
  segue_library(http PARTS tls MODULES libcrypto SOURCES
    http/client.cpp
    http/fields.cpp
    http/http.cpp
    http/reader.cpp
    http/requests.cpp
    http/service.cpp
  )
  segue_use_boost(http)
endif()

if(SEGUE_NATS)
  segue_library(nats PARTS tls MODULES libnats>=3.4 SOURCES
    nats/broker.cpp
    nats/nats.cpp
    nats/papers.cpp
    nats/publisher.cpp
    nats/subscriber.cpp
    nats/tap.cpp
  )
endif()
