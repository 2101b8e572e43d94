# A program of somebody else's, which takes Segue from a git URL or as it is installed.
cmake_minimum_required(VERSION 4.4)
project(outside CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_executable(outside main.cpp)
if(SEGUE_URL)
  include(FetchContent)
  FetchContent_Declare(segue GIT_REPOSITORY ${SEGUE_URL} GIT_TAG ${SEGUE_TAG})
  FetchContent_MakeAvailable(segue)
  target_link_libraries(outside PRIVATE segue::io)
else()
  set(parts history http javascript json nats regex xml)
  find_package(segue 0.1 REQUIRED COMPONENTS ${parts})
  list(TRANSFORM parts PREPEND segue::)
  # Whole, so that any library which a part needs and does not name is missed.
  target_link_libraries(outside PRIVATE -Wl,--whole-archive ${parts} -Wl,--no-whole-archive)
endif()
