# Any 64-bit Arm CPU. The kernels still choose dot products or SVE at run time.
set(lanefeed_cpu_flags -march=armv8-a)
set(lanefeed_qemu_cpu "max,pauth-impdef=on")
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
