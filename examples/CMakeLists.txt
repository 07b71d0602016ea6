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

# Built only where OpenCV's core module is found. Debian's libopencv-core-dev has no CMake package.
find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4)
find_path(OPENCV_CONFIG_DIR opencv2/cvconfig.h PATH_SUFFIXES opencv4)
find_library(OPENCV_CORE_LIBRARY opencv_core)
if(OPENCV_INCLUDE_DIR AND OPENCV_CONFIG_DIR AND OPENCV_CORE_LIBRARY)
  add_executable(opencv_letterbox opencv_letterbox.cpp)
  target_include_directories(opencv_letterbox SYSTEM PRIVATE
    "${OPENCV_INCLUDE_DIR}" "${OPENCV_CONFIG_DIR}")
  target_link_libraries(opencv_letterbox PRIVATE lanefeed::lanefeed "${OPENCV_CORE_LIBRARY}")
endif()
