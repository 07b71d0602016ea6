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

# For torchvision/run.sh.
add_executable(torchvision_driver EXCLUDE_FROM_ALL torchvision/driver.cpp)
target_include_directories(torchvision_driver PRIVATE .)
target_link_libraries(torchvision_driver PRIVATE lanefeed_compiled)

add_test(NAME layering COMMAND "${CMAKE_COMMAND}" "-DHEADERS=${PROJECT_SOURCE_DIR}/include/lanefeed"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/headers/layering.cmake")

add_subdirectory(numa)
add_subdirectory(portable_host)
add_subdirectory(dispatch)
