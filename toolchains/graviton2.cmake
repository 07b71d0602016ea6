# AWS Graviton2 and Ampere Altra: Neoverse N1.
set(lanefeed_cpu_flags -mcpu=neoverse-n1)
set(lanefeed_qemu_cpu "neoverse-n1")
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
