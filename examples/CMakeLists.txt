# A project of its own, built against an installed Lanefeed:
#   cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX -DCMAKE_BUILD_TYPE=Release
cmake_minimum_required(VERSION 3.18...3.25)
project(lanefeed_examples LANGUAGES CXX)

find_package(lanefeed 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(own_loader own_loader.cpp)
target_link_libraries(own_loader PRIVATE lanefeed::kernels Threads::Threads)

add_executable(own_decoder own_decoder.cpp)
target_link_libraries(own_decoder PRIVATE lanefeed::lanefeed)

add_executable(training_loop training_loop.cpp)
target_link_libraries(training_loop PRIVATE lanefeed::lanefeed)
