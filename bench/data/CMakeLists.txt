add_executable(lanefeed-bench-data main.cpp)
target_link_libraries(lanefeed-bench-data PRIVATE lanefeed_compiled)
