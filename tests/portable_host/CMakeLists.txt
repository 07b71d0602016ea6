# Its own definitions of host/ come first, so the linker takes none from the library.
add_executable(test_portable_host portable_host_test.cpp)
target_link_libraries(test_portable_host PRIVATE test_main)
lanefeed_add_test(portable_host test_portable_host)
