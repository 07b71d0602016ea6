# AWS Graviton3: Neoverse V1, with 256-bit SVE.
set(lanefeed_cpu_flags -mcpu=neoverse-v1)
set(lanefeed_qemu_cpu "max,pauth-impdef=on,sve-default-vector-length=32")
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
