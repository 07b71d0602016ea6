add_executable(trace-seek EXCLUDE_FROM_ALL trace_seek.cpp)
target_include_directories(trace-seek PRIVATE ..)
target_link_libraries(trace-seek PRIVATE lanefeed_compiled)
