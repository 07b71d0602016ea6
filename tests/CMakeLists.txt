include("${PROJECT_SOURCE_DIR}/cmake/test_matrix.cmake")

add_library(test_main STATIC support/main.cpp)
target_include_directories(test_main PUBLIC .)
target_include_directories(test_main SYSTEM PUBLIC "${LANEFEED_DOCTEST_INCLUDE_DIR}")
target_compile_definitions(test_main PUBLIC
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS "LANEFEED_TEST_SOURCE_DIR=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
# Tests call the library, which is optimized on its own; they need only compile quickly.
target_compile_options(test_main PUBLIC -O1)
target_link_libraries(test_main PUBLIC lanefeed_compiled)
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# One program for each folder of the library, one for the seek index, and one for the interface.
foreach(folder IN ITEMS core simd host kernels codec seek data pipeline loader interface)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  if(sources)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE test_main)
    # Only the tests that have reference loops over pixels gain from being optimized at all.
    if(NOT folder MATCHES "^(kernels|codec|seek)$")
      set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O0)
    endif()
    if(folder MATCHES "^(simd|kernels|seek|pipeline)$")
      lanefeed_add_test(${folder} test_${folder} EVERY_CPU)
    else()
      lanefeed_add_test(${folder} test_${folder})
    endif()
  endif()
endforeach()

# The fuzzers cannot run under qemu, so what one has found is replayed there.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(corpus "${CMAKE_CURRENT_BINARY_DIR}/seek_corpus")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS fuzz/seek_corpus.tar.gz)
  file(REMOVE_RECURSE "${corpus}")
  file(ARCHIVE_EXTRACT INPUT "${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seek_corpus.tar.gz"
    DESTINATION "${corpus}")
  add_executable(replay_seek fuzz/replay_seek.cpp)
  target_include_directories(replay_seek PRIVATE .)
  target_compile_options(replay_seek PRIVATE -O1)
  target_link_libraries(replay_seek PRIVATE lanefeed_compiled)
  lanefeed_add_test(seek_corpus replay_seek EVERY_CPU ARGUMENTS "${corpus}")
endif()

# For torchvision/run.sh.
add_executable(torchvision_driver EXCLUDE_FROM_ALL torchvision/driver.cpp)
target_include_directories(torchvision_driver PRIVATE .)
target_link_libraries(torchvision_driver PRIVATE lanefeed_compiled)

add_test(NAME layering COMMAND "${CMAKE_COMMAND}" "-DHEADERS=${PROJECT_SOURCE_DIR}/include/lanefeed"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/headers/layering.cmake")

add_subdirectory(numa)
add_subdirectory(portable_host)
add_subdirectory(dispatch)
