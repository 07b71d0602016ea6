add_executable(bench-letterbox main.cpp)
target_link_libraries(bench-letterbox PRIVATE lanefeed_compiled)
