# Huawei Kunpeng 920: TaiShan v110.
set(lanefeed_cpu_flags -mcpu=tsv110)
set(lanefeed_qemu_cpu "max,pauth-impdef=on,sve=off")
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
