# What all of the project's own targets have in common.

if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
  message(FATAL_ERROR "Segue needs GCC 16 or clang 22, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

if(SEGUE_SANITIZE)
  add_compile_options(-fsanitize=${SEGUE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SEGUE_SANITIZE}
                   LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/sanitized.map)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Fences here order sleep and wake-up only. Data is passed by release and acquire, which
    # ThreadSanitizer does follow.
    add_compile_options(-Wno-tsan)
  endif()
endif()

# Private headers are included by their path from the project's root.
function(segue_target target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
endfunction()

# segue_library(name SOURCES ... [PARTS ...] [MODULES ...] [LIBRARIES ...])
# It needs other parts of Segue, modules of pkg-config, and libraries that have no module. The build,
# the CMake package and the files for pkg-config all follow from that.
function(segue_library name)
  cmake_parse_arguments(PARSE_ARGV 1 its "" "" "SOURCES;PARTS;MODULES;LIBRARIES")
  set(target segue_${name})
  add_library(${target} STATIC ${its_SOURCES})
  add_library(segue::${name} ALIAS ${target})
  segue_target(${target})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME ${name})
  # Without this, position-independent code inlines nothing that another library could replace.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)

  list(TRANSFORM its_PARTS PREPEND segue:: OUTPUT_VARIABLE parts)
  target_link_libraries(${target} PUBLIC ${parts} Threads::Threads PRIVATE ${its_LIBRARIES})
  if(its_MODULES)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(${target}_needs REQUIRED IMPORTED_TARGET ${its_MODULES})
    target_link_libraries(${target} PRIVATE PkgConfig::${target}_needs)
  endif()
  if(SEGUE_INSTALL)
    segue_install_library(${name} "${its_PARTS}" "${its_MODULES}" "${its_LIBRARIES}")
  endif()
endfunction()

# Only its headers are used, so those who link an installed library do not need it.
function(segue_use_boost name)
  find_package(Boost 1.74 REQUIRED)
  target_include_directories(segue_${name} SYSTEM PRIVATE ${Boost_INCLUDE_DIRS})
endfunction()

# Linking segue::mimalloc replaces malloc for the whole program. A sanitizer brings its own.
add_library(segue_mimalloc INTERFACE)
add_library(segue::mimalloc ALIAS segue_mimalloc)
if(NOT SEGUE_SANITIZE)
  if(SEGUE_PROGRAM OR SEGUE_BENCH)
    find_package(mimalloc REQUIRED)
  else()
    find_package(mimalloc QUIET)
  endif()
  target_link_libraries(segue_mimalloc INTERFACE mimalloc)
endif()
