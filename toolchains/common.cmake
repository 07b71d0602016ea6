# What the aarch64 toolchain files share. Each sets these, then includes this file:
#   lanefeed_cpu_flags   ways to name its CPU, best first; the first that the compiler takes is used
#   lanefeed_qemu_cpu    the closest of qemu's CPU models
#
# The libraries come from the folder that make-sysroot.sh fills: LANEFEED_SYSROOT (a cache or
# environment variable), or else build/sysroot. The C and C++ runtimes are the compiler's own.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
if(NOT CMAKE_C_COMPILER)
  set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
endif()
if(NOT CMAKE_CXX_COMPILER)
  set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
endif()

if(LANEFEED_SYSROOT)
  set(lanefeed_sysroot "${LANEFEED_SYSROOT}")
elseif(NOT "$ENV{LANEFEED_SYSROOT}" STREQUAL "")
  set(lanefeed_sysroot "$ENV{LANEFEED_SYSROOT}")
else()
  set(lanefeed_sysroot "${CMAKE_CURRENT_LIST_DIR}/../build/sysroot")
endif()
# A relative path starts where cmake was run. Only this tells us where that was: CMake resolves an
# untyped cache entry against it when the entry becomes a PATH.
unset(LANEFEED_SYSROOT)
set(LANEFEED_SYSROOT "${lanefeed_sysroot}" CACHE STRING "" FORCE)
set_property(CACHE LANEFEED_SYSROOT PROPERTY TYPE UNINITIALIZED)
set(LANEFEED_SYSROOT "" CACHE PATH "The unpacked arm64 libraries")

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LANEFEED_SYSROOT)
if(NOT IS_DIRECTORY "${LANEFEED_SYSROOT}/usr/include")
  set(lanefeed_sysroot "${LANEFEED_SYSROOT}")
  # In the cache, it would outlast a corrected environment variable.
  unset(LANEFEED_SYSROOT CACHE)
  message(FATAL_ERROR "There is no arm64 sysroot in ${lanefeed_sysroot}. Name another with "
    "-DLANEFEED_SYSROOT=FOLDER, or make it with\n"
    "  ${CMAKE_CURRENT_LIST_DIR}/make-sysroot.sh ${lanefeed_sysroot}")
endif()

list(APPEND CMAKE_FIND_ROOT_PATH "${LANEFEED_SYSROOT}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
# Header-only packages, such as an installed Lanefeed, serve every architecture.
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE BOTH)

set(lanefeed_libraries
  "${LANEFEED_SYSROOT}/usr/lib/aarch64-linux-gnu:${LANEFEED_SYSROOT}/lib/aarch64-linux-gnu")
foreach(kind IN ITEMS EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "\"-Wl,-rpath-link,${lanefeed_libraries}\"")
endforeach()

# The last one listed is kept even if it fails, so that the compiler says what is wrong.
foreach(flags IN LISTS lanefeed_cpu_flags)
  separate_arguments(lanefeed_arguments UNIX_COMMAND "${flags}")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${lanefeed_arguments} -fsyntax-only -xc++ /dev/null
    RESULT_VARIABLE lanefeed_refused OUTPUT_QUIET ERROR_QUIET)
  set(CMAKE_C_FLAGS_INIT "${flags}")
  set(CMAKE_CXX_FLAGS_INIT "${flags}")
  if(NOT lanefeed_refused)
    break()
  endif()
endforeach()
foreach(language IN ITEMS C CXX)
  set(CMAKE_${language}_STANDARD_INCLUDE_DIRECTORIES
    "${LANEFEED_SYSROOT}/usr/include/aarch64-linux-gnu" "${LANEFEED_SYSROOT}/usr/include")
endforeach()

# A later -cpu overrides this one.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu
  -E "LD_LIBRARY_PATH=/usr/aarch64-linux-gnu/lib:${lanefeed_libraries}" -cpu "${lanefeed_qemu_cpu}")
