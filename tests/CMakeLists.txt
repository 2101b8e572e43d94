find_package(GTest REQUIRED)
include(GoogleTest)

add_library(segue_test_support OBJECT support/peer.cpp)
segue_target(segue_test_support)
target_link_libraries(segue_test_support PUBLIC segue::io GTest::gmock_main)

function(segue_test name)
  add_executable(${name} ${ARGN})
  segue_target(${name})
  target_link_libraries(${name} PRIVATE segue_test_support)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
  if(NOT SEGUE_SANITIZE)
    # The engine's own code is optimised as usual. Optimising the tests would only slow the build.
    target_compile_options(${name} PRIVATE -O0)
  endif()
endfunction()

segue_test(segue_kernel_tests
  kernel/engine/set_up_test.cpp
  kernel/engine/threads_test.cpp
  kernel/host/host_test.cpp
  kernel/message/message_test.cpp
  kernel/routing/budget_test.cpp
  kernel/routing/route_test.cpp
  kernel/routing/router_test.cpp
  kernel/routing/throttle_test.cpp
  kernel/runtime/runtime_test.cpp
)

segue_test(segue_io_tests
  io/framing_test.cpp
  io/hl7_test.cpp
  io/reactor_test.cpp
  io/tcp_input_test.cpp
  io/tcp_modes_test.cpp
  io/tcp_output_test.cpp
  io/tcp_spread_test.cpp
)

segue_test(segue_journal_tests
  io/journal/damage_test.cpp
  io/journal/history_test.cpp
  io/journal/queue_test.cpp
  io/journal/restart_test.cpp
  io/journal/space_test.cpp
  perf/counters_test.cpp
)

if(NOT SEGUE_SANITIZE) # The model runs none of our code, and a sanitizer has its own operator new.
  add_test(NAME model COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/model/check.sh)
  segue_test(segue_allocation_tests allocation_test.cpp)
endif()

if(SEGUE_PROGRAM)
  segue_test(segue_tools_tests
    io/history_index_test.cpp
    tools/access_test.cpp
    tools/config_test.cpp
    tools/doctor_test.cpp
    tools/load_test.cpp
    tools/message_file_test.cpp
    tools/notify_test.cpp
  )
  target_link_libraries(segue_tools_tests PRIVATE segue_tools)

  find_package(rapidcheck REQUIRED)
  segue_test(segue_routing_model_tests
    routing_model/connector_test.cpp
    routing_model/filter_test.cpp
    routing_model/life_test.cpp
    routing_model/order_test.cpp
    routing_model/priority_test.cpp
    routing_model/property_test.cpp
  )
  target_link_libraries(segue_routing_model_tests PRIVATE segue::regex rapidcheck)

  segue_test(segue_format_tests
    formats/definition_test.cpp
    formats/filter_test.cpp
    formats/hl7_document_test.cpp
    formats/javascript_test.cpp
    formats/json_xml_test.cpp
    formats/lookup_test.cpp
  )
  target_link_libraries(segue_format_tests PRIVATE segue::javascript segue::json segue::xml)

  add_subdirectory(simulation)

  add_test(NAME example COMMAND segue_embed)
  set_tests_properties(example PROPERTIES PASS_REGULAR_EXPRESSION "^BUY 100\nSELL 40\n$")

  # The distribution's Python, since python3-hl7 is installed for that one.
  find_program(SEGUE_PYTHON python3 HINTS /usr/bin REQUIRED)
  file(GLOB suites CONFIGURE_DEPENDS end_to_end/test_*.py)
  foreach(file ${suites})
    cmake_path(GET file STEM suite)
    add_test(NAME end_to_end.${suite} COMMAND ${SEGUE_PYTHON} -B -m unittest -v ${suite}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end)
    set_tests_properties(end_to_end.${suite} PROPERTIES
                         ENVIRONMENT "SEGUE_PROGRAM=$<TARGET_FILE:segue>;SEGUE_SANITIZE=${SEGUE_SANITIZE}")
  endforeach()
  set_tests_properties(end_to_end.test_load PROPERTIES RUN_SERIAL ON) # It judges by the clock.
endif()

# It is built for real by install/check.sh. This shows it to the linter.
add_executable(segue_outside EXCLUDE_FROM_ALL install/outside/main.cpp)
segue_target(segue_outside)
target_link_libraries(segue_outside PRIVATE segue::io)
