add_executable(bench-kernels main.cpp)
target_link_libraries(bench-kernels PRIVATE lanefeed_compiled benchmark::benchmark)
