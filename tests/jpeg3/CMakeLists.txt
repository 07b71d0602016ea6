# The codec's tests, against the libjpeg-turbo that run.sh names. PNG and WebP are off here, so
# that a build without them is tested too.
cmake_minimum_required(VERSION 3.18)
project(lanefeed_jpeg3 LANGUAGES CXX)

set(LANEFEED_WITH_PNG OFF CACHE STRING "")
set(LANEFEED_WITH_WEBP OFF CACHE STRING "")
add_subdirectory(../.. lanefeed)

add_executable(test_codec codec.cpp ../support/main.cpp
  ../codec/conformance_test.cpp ../codec/formats_test.cpp ../codec/jpeg_test.cpp
  ../seek/pixels_test.cpp)
target_include_directories(test_codec PRIVATE ..)
target_compile_definitions(test_codec PRIVATE LANEFEED_DECLARATIONS_ONLY LEAST_JPEG_VERSION=3000000
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS "LANEFEED_TEST_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}/..\"")
target_link_libraries(test_codec PRIVATE lanefeed::lanefeed)
