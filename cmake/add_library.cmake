# lanefeed_add_library(NAME [KERNELS_ONLY])
#
# Adds a static library that holds Lanefeed's definitions. Whatever links it, in place of
# lanefeed::lanefeed or lanefeed::kernels, sees only declarations, and so compiles quickly.
function(lanefeed_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg KERNELS_ONLY "" "")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "lanefeed_add_library takes NAME [KERNELS_ONLY], "
      "not ${arg_UNPARSED_ARGUMENTS}")
  endif()
  set(folders simd kernels)
  set(headers_target lanefeed::kernels)
  if(NOT arg_KERNELS_ONLY)
    if(NOT TARGET lanefeed::lanefeed)
      message(FATAL_ERROR "Only Lanefeed's kernels were asked for, so write "
        "lanefeed_add_library(${name} KERNELS_ONLY)")
    endif()
    list(APPEND folders host codec data pipeline loader)
    set(headers_target lanefeed::lanefeed)
  endif()

  # One object for each folder of definitions, so that they compile side by side.
  add_library(${name} STATIC)
  get_target_property(include_dirs lanefeed::kernels INTERFACE_INCLUDE_DIRECTORIES)
  list(GET include_dirs 0 include_dir)
  foreach(folder IN LISTS folders)
    file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${include_dir}"
      "${include_dir}/lanefeed/${folder}/impl/*.hpp")
    list(TRANSFORM headers REPLACE "^(.+)$" "#include \"\\1\"\n")
    list(JOIN headers "" content)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.sources/${folder}.cpp")
    file(CONFIGURE OUTPUT "${source}" CONTENT "${content}")
    target_sources(${name} PRIVATE "${source}")
  endforeach()
  if(NOT arg_KERNELS_ONLY)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.sources/steps.cpp")
    file(CONFIGURE OUTPUT "${source}"
      CONTENT "#define LANEFEED_COMPILE_STEPS\n#include \"lanefeed/pipeline/steps.hpp\"\n")
    target_sources(${name} PRIVATE "${source}")
  endif()
  target_compile_definitions(${name} PUBLIC LANEFEED_DECLARATIONS_ONLY)
  target_link_libraries(${name} PUBLIC ${headers_target})
  # Unoptimized kernels are many times slower, and -ffast-math would change their bytes.
  target_compile_options(${name} PRIVATE
    $<$<OR:$<CONFIG:>,$<CONFIG:Debug>>:-O2> -fno-fast-math)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()
