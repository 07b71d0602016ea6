# A project of its own, built by run.sh with Clang. Each NAME_fuzzer.cpp is a libFuzzer target
# that includes just the headers that it needs.
cmake_minimum_required(VERSION 3.18)
project(lanefeed_fuzz LANGUAGES CXX)

add_subdirectory(../.. lanefeed)
link_libraries(lanefeed::lanefeed)
include_directories(..)
add_compile_options(-Wall -Wextra -Werror)

add_executable(make_seeds make_seeds.cpp)

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS sources)
  get_filename_component(target "${source}" NAME_WE)
  add_executable(${target} "${source}")
  target_compile_options(${target} PRIVATE ${sanitizers} -O1 -g1 -fno-omit-frame-pointer)
  target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
  target_link_options(${target} PRIVATE ${sanitizers})
endforeach()
