file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanefeed-load ${sources})
# The library is optimized on its own, and this program only drives it.
target_compile_options(lanefeed-load PRIVATE -O1)
target_link_libraries(lanefeed-load PRIVATE lanefeed_compiled)
