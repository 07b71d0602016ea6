# run.sh builds these its own ways. They are listed so that the linter knows their flags.
add_library(dispatch_sources OBJECT EXCLUDE_FROM_ALL
  formats.cpp main.cpp own_highway.cpp photos.cpp work.cpp)
target_link_libraries(dispatch_sources PRIVATE test_main)
