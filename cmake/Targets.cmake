# What all of the project's own targets have in common.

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
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} PRIVATE -Wno-restrict) # GCC bug 105329, on "a" + std::string
  endif()
endfunction()

function(segue_library name)
  add_library(segue_${name} STATIC ${ARGN})
  add_library(segue::${name} ALIAS segue_${name})
  segue_target(segue_${name})
  target_include_directories(segue_${name} PUBLIC include)
  set_target_properties(segue_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # Without this, position-independent code inlines nothing that another library could replace.
  target_compile_options(segue_${name} PRIVATE -fno-semantic-interposition)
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
