# Registers a test program with CTest: once, or under qemu once for each kind of Arm CPU.

option(LANEFEED_TEST_ARM_CPUS "Run the tests on every CPU model below (for aarch64.cmake)" OFF)

function(_lanefeed_add_emulated_test name target cpu isas)
  add_test(NAME ${name} COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} -cpu ${cpu} $<TARGET_FILE:${target}>
    ${test_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "LANEFEED_TEST_EXPECT_ISAS=${isas}")
endfunction()

# lanefeed_add_test(NAME TARGET [EVERY_CPU] [ARGUMENTS ...]). Give EVERY_CPU if the program tests
# vector code.
function(lanefeed_add_test name target)
  cmake_parse_arguments(test EVERY_CPU "" ARGUMENTS ${ARGN})
  if(NOT LANEFEED_TEST_ARM_CPUS)
    add_test(NAME ${name} COMMAND ${target} ${test_ARGUMENTS})
    return()
  endif()
  _lanefeed_add_emulated_test(${name}.neoverse-n1 ${target} neoverse-n1 portable,neon,neon_dot)
  if(test_EVERY_CPU)
    _lanefeed_add_emulated_test(${name}.cortex-a72 ${target} cortex-a72 portable,neon)
    # The A64FX has SVE, but neither SVE2 nor NEON's dot products.
    _lanefeed_add_emulated_test(${name}.sve512 ${target} a64fx portable,neon,sve)
    foreach(bytes IN ITEMS 16 32)
      math(EXPR bits "${bytes} * 8")
      _lanefeed_add_emulated_test(${name}.sve${bits} ${target}
        max,pauth-impdef=on,sve-default-vector-length=${bytes} portable,neon,neon_dot,sve,sve2)
    endforeach()
  endif()
endfunction()
