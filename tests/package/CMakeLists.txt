# Another project, which takes Lanefeed in the way that WAY names. See run.sh.
cmake_minimum_required(VERSION 3.18...3.25)
project(consumer LANGUAGES CXX)
get_filename_component(checkout ../.. ABSOLUTE)

if(WAY STREQUAL subdirectory)
  add_subdirectory("${checkout}" lanefeed)
  # In declarations-only mode, as docs/building.md shows it.
  file(CONFIGURE OUTPUT lanefeed.cpp
    CONTENT "#define LANEFEED_IMPLEMENTATION\n#include <lanefeed/lanefeed.hpp>\n")
  add_executable(consumer consumer.cpp "${PROJECT_BINARY_DIR}/lanefeed.cpp")
  target_compile_definitions(consumer PRIVATE LANEFEED_DECLARATIONS_ONLY)
  target_include_directories(consumer PRIVATE ..)
  target_link_libraries(consumer PRIVATE lanefeed::lanefeed)
elseif(WAY STREQUAL fetch)
  include(FetchContent)
  set(LANEFEED_KERNELS_ONLY ON)
  FetchContent_Declare(lanefeed GIT_REPOSITORY "${URL}" GIT_TAG main)
  FetchContent_MakeAvailable(lanefeed)
  find_package(Threads REQUIRED)
  add_executable(own_loader "${checkout}/examples/own_loader.cpp")
  lanefeed_add_library(kernels KERNELS_ONLY)
  target_link_libraries(own_loader PRIVATE kernels Threads::Threads)
else()
  # Twice, as happens in a project with several folders.
  find_package(lanefeed ${ASKED} REQUIRED COMPONENTS kernels)
  find_package(lanefeed ${ASKED} REQUIRED COMPONENTS ${WAY})
  message(STATUS "Lanefeed is at ${lanefeed_VERSION}.")
endif()

if(TARGET test_main OR TARGET lanefeed_compiled OR CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "Lanefeed's own build has leaked into this project")
endif()
