# What the project's own tests and programs link. None of it is installed.

add_library(lanefeed_warnings INTERFACE)
target_compile_options(lanefeed_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Werror)

# lanefeed_compiled: the library in declarations-only mode, with one object for each folder of
# definitions, so that an edit rebuilds little.
file(GLOB definitions CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include"
  "${PROJECT_SOURCE_DIR}/include/lanefeed/*/impl/*.hpp")
add_library(lanefeed_compiled STATIC)
foreach(folder IN ITEMS simd host kernels codec data pipeline loader)
  set(headers ${definitions})
  list(FILTER headers INCLUDE REGEX "^lanefeed/${folder}/")
  list(TRANSFORM headers REPLACE "^(.+)$" "#include \"\\1\"\n")
  list(JOIN headers "" content)
  file(CONFIGURE OUTPUT "compiled/${folder}.cpp" CONTENT "${content}")
  target_sources(lanefeed_compiled PRIVATE "${PROJECT_BINARY_DIR}/compiled/${folder}.cpp")
endforeach()
target_compile_definitions(lanefeed_compiled PUBLIC LANEFEED_DECLARATIONS_ONLY)
target_link_libraries(lanefeed_compiled PUBLIC lanefeed::lanefeed lanefeed_warnings)
