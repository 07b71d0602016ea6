# What the project's own tests and programs link. None of it is installed.

add_library(lanefeed_warnings INTERFACE)
target_compile_options(lanefeed_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Werror)

lanefeed_add_library(lanefeed_compiled)
target_link_libraries(lanefeed_compiled PUBLIC lanefeed_warnings)
target_compile_options(lanefeed_compiled PRIVATE $<$<CONFIG:Debug>:-O0>)
# As in a program that includes the headers, which is what the benchmarks stand for.
set_target_properties(lanefeed_compiled PROPERTIES POSITION_INDEPENDENT_CODE OFF)
