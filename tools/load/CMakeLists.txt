file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanefeed-load ${sources})
# The library is optimized on its own, and this program only drives it.
target_compile_options(lanefeed-load PRIVATE -O1)
target_link_libraries(lanefeed-load PRIVATE lanefeed_compiled)
set_target_properties(lanefeed-load PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin" INSTALL_RPATH_USE_LINK_PATH ON)

if(LANEFEED_INSTALL AND LANEFEED_BUILD_TOOLS)
  install(TARGETS lanefeed-load)
elseif(LANEFEED_INSTALL)
  # It is here for the benchmarks, and installing the headers must not need a build.
  install(TARGETS lanefeed-load OPTIONAL)
endif()

if(LANEFEED_BUILD_TESTS AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME lanefeed-load
    COMMAND bash "${PROJECT_SOURCE_DIR}/tests/load/cli_test.sh" $<TARGET_FILE:lanefeed-load>)
  add_test(NAME lanefeed-load-interface
    COMMAND bash "${PROJECT_SOURCE_DIR}/tests/load/interface_test.sh" $<TARGET_FILE:lanefeed-load>)
endif()
