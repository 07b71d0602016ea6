add_executable(trace-kernels EXCLUDE_FROM_ALL trace_kernels.cpp)
target_include_directories(trace-kernels PRIVATE ..)
target_link_libraries(trace-kernels PRIVATE lanefeed_compiled)

add_executable(trace-augment EXCLUDE_FROM_ALL trace_augment.cpp)
target_link_libraries(trace-augment PRIVATE lanefeed::kernels lanefeed_warnings)

add_executable(trace-sample EXCLUDE_FROM_ALL trace_sample.cpp)
target_include_directories(trace-sample PRIVATE "${PROJECT_SOURCE_DIR}/tools")
target_link_libraries(trace-sample PRIVATE lanefeed_compiled)

add_executable(trace-release EXCLUDE_FROM_ALL trace_release.cpp)
target_link_libraries(trace-release PRIVATE lanefeed_compiled)

add_executable(trace-to-tensor EXCLUDE_FROM_ALL trace_to_tensor.cpp)
target_link_libraries(trace-to-tensor PRIVATE lanefeed_warnings)

add_executable(time-clock EXCLUDE_FROM_ALL time_clock.cpp)
target_link_libraries(time-clock PRIVATE lanefeed_warnings)
