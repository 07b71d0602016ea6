# The comparison runs in Python, where the peers live, and calls us through this library.
add_library(peer_bridge MODULE EXCLUDE_FROM_ALL bridge.cpp)
set_target_properties(peer_bridge PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(peer_bridge PRIVATE lanefeed::kernels lanefeed_warnings)
