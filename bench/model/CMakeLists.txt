add_executable(trace-kernels EXCLUDE_FROM_ALL trace_kernels.cpp)
target_include_directories(trace-kernels PRIVATE ..)
target_link_libraries(trace-kernels PRIVATE lanefeed_compiled)

add_executable(trace-augment EXCLUDE_FROM_ALL trace_augment.cpp)
target_link_libraries(trace-augment PRIVATE lanefeed::kernels lanefeed_warnings)
