find_package(CLI11 REQUIRED)

add_library(segue_simulator OBJECT disk.cpp main.cpp model.cpp network.cpp peers.cpp site.cpp world.cpp)
segue_target(segue_simulator)
target_link_libraries(segue_simulator PUBLIC segue::mimalloc segue::io PRIVATE CLI11::CLI11)

add_executable(segue_simulation)
target_link_libraries(segue_simulation PRIVATE segue_simulator)

if(SEGUE_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL "Debug")
  add_test(NAME simulation COMMAND segue_simulation --seed 1 --power-losses 200)
  return()
endif()
add_test(NAME simulation COMMAND segue_simulation --seed 1 --power-losses 5000)
add_test(NAME simulation.replays COMMAND sh -c [[test "$("$0" --seed 7 --verbose)" = "$("$0" --seed 7 --verbose)"]]
                                         $<TARGET_FILE:segue_simulation>)

# Builds the simulator with one line of the engine made wrong, and requires that it notices. The
# changed file's object comes first, so the linker leaves the library's own aside.
function(plant_fault name file right wrong symptom)
  set(original ${PROJECT_SOURCE_DIR}/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
  string(REGEX MATCH "^[a-z]+" part ${file})
  set_source_files_properties(${original} TARGET_DIRECTORY segue_${part} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  file(READ ${original} source)
  string(REPLACE "${right}" "${wrong}" faulty "${source}")
  if(faulty STREQUAL source)
    message(FATAL_ERROR "${file} no longer has the line to plant ${name} in: ${right}")
  endif()
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "@faulty@" @ONLY)
  add_executable(segue_${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  segue_target(segue_${name})
  set_target_properties(segue_${name} PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(segue_${name} PRIVATE segue_simulator)
  add_test(NAME simulation.catches_${name} COMMAND segue_${name} --seed 1 --power-losses 10000)
  set_tests_properties(simulation.catches_${name} PROPERTIES PASS_REGULAR_EXPRESSION "FAILED: .*(${symptom})")
endfunction()

plant_fault(early_ack io/tcp/inbound.cpp
  "return must_wait ?" "return must_wait && false ?" "was lost")
plant_fault(unflushed_directory io/journal/log.cpp
  "  folder_.flush();" "" "was lost|came again|missing")
plant_fault(half_fan_out kernel/routing/router.cpp
  "  deliver(choice.inputs.back()," "  worker_.recorder()->commit();\n  deliver(choice.inputs.back()," "came again|out of order|missing")
plant_fault(early_delivery io/journal/parking.cpp
  "if (!is_safe ||" "if ((!is_safe && false) ||" "was lost|came again")
