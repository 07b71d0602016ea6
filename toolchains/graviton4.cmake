# AWS Graviton4 and NVIDIA Grace: Neoverse V2, with 128-bit SVE2. Older compilers lack its name.
set(lanefeed_cpu_flags -mcpu=neoverse-v2
  "-march=armv8.5-a+sve2+sve2-bitperm+i8mm+bf16 -mtune=neoverse-n1")
set(lanefeed_qemu_cpu "max,pauth-impdef=on,sve-default-vector-length=16")
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
