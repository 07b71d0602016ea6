# Both need more than CTest gives them, so run.sh builds and runs them.
foreach(name IN ITEMS captures guest)
  add_executable(test_numa_${name} EXCLUDE_FROM_ALL ${name}_test.cpp)
  target_link_libraries(test_numa_${name} PRIVATE test_main)
endforeach()
