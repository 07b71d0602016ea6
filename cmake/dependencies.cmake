# Finds what the headers need. Both the project and its installed package use this file, so a
# consumer gets the libraries of its own machine or sysroot.
#
# The two `_dependencies` functions fill an INTERFACE target, and append a line for each thing that they
# did not find to the caller's `lanefeed_missing`.

macro(_lanefeed_missing what debian fedora conda)
  string(APPEND lanefeed_missing "  ${what}: install ${debian} (Debian, Ubuntu), "
    "${fedora} (Fedora) or ${conda} (conda-forge)\n")
endmacro()

# Sets `found`, and if so links `target` to the libraries that follow `header`.
function(_lanefeed_link_plain target found name header)
  set(${found} FALSE PARENT_SCOPE)
  find_path(LANEFEED_${name}_INCLUDE_DIR "${header}")
  mark_as_advanced(LANEFEED_${name}_INCLUDE_DIR)
  if(NOT LANEFEED_${name}_INCLUDE_DIR)
    return()
  endif()
  set(libraries)
  foreach(library IN LISTS ARGN)
    string(TOUPPER "LANEFEED_${library}_LIBRARY" variable)
    find_library(${variable} ${library})
    mark_as_advanced(${variable})
    if(NOT ${variable})
      return()
    endif()
    list(APPEND libraries "${${variable}}")
  endforeach()
  target_include_directories(${target} SYSTEM INTERFACE "${LANEFEED_${name}_INCLUDE_DIR}")
  target_link_libraries(${target} INTERFACE ${libraries})
  set(${found} TRUE PARENT_SCOPE)
endfunction()

# Names a library whose version is below `least`. That version is the numbers of the macros that
# match `macros`, in the headers that follow. One that cannot be read passes.
function(_lanefeed_check_version name least packages macros)
  set(parts)
  foreach(header IN LISTS ARGN)
    if(EXISTS "${header}")
      file(STRINGS "${header}" lines REGEX "^#define +(${macros}) ")
      string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
      list(APPEND parts ${numbers})
    endif()
  endforeach()
  list(JOIN parts . version)
  if(NOT version STREQUAL "" AND version VERSION_LESS least)
    _lanefeed_missing("${name} ${least} or later, not ${version}" ${packages})
    set(lanefeed_missing "${lanefeed_missing}" PARENT_SCOPE)
  endif()
endfunction()

function(_lanefeed_link_kernel_dependencies target)
  # A project with its own Highway must not get a second one.
  if(TARGET hwy::hwy)
    target_link_libraries(${target} INTERFACE hwy::hwy)
  elseif(TARGET hwy)
    target_link_libraries(${target} INTERFACE hwy)
  else()
    _lanefeed_link_plain(${target} found HWY hwy/highway.h hwy)
    if(found)
      # Its version is in one header or the other, by its age.
      _lanefeed_check_version(Highway 1.0.3 "libhwy-dev;highway-devel;libhwy"
        "HWY_(MAJOR|MINOR|PATCH)"
        "${LANEFEED_HWY_INCLUDE_DIR}/hwy/base.h" "${LANEFEED_HWY_INCLUDE_DIR}/hwy/highway.h")
    else()
      _lanefeed_missing(Highway libhwy-dev highway-devel libhwy)
    endif()
  endif()

  _lanefeed_link_plain(${target} found SLEEF sleef.h sleef)
  if(found)
    # The first with functions that give the same bits on every CPU.
    _lanefeed_check_version(SLEEF 3.4 "libsleef-dev;sleef-devel;sleef"
      "SLEEF_VERSION_(MAJOR|MINOR|PATCHLEVEL)" "${LANEFEED_SLEEF_INCLUDE_DIR}/sleef.h")
  else()
    _lanefeed_missing(SLEEF libsleef-dev sleef-devel sleef)
  endif()
  set(lanefeed_missing "${lanefeed_missing}" PARENT_SCOPE)
endfunction()

# LANEFEED_WITH_PNG and LANEFEED_WITH_WEBP are ON, OFF, or AUTO (the default): on if found.
# Also sets `lanefeed_formats`, the optional formats that are on.
function(_lanefeed_link_codec_dependencies target)
  find_package(Threads REQUIRED QUIET)
  target_link_libraries(${target} INTERFACE Threads::Threads)

  find_package(JPEG QUIET)
  if(JPEG_FOUND)
    include(CheckCXXSymbolExists)
    set(CMAKE_REQUIRED_QUIET TRUE)
    set(CMAKE_REQUIRED_LIBRARIES JPEG::JPEG)
    check_cxx_symbol_exists(jpeg_crop_scanline "cstdio;jpeglib.h" LANEFEED_JPEG_IS_TURBO)
  endif()
  if(JPEG_FOUND AND LANEFEED_JPEG_IS_TURBO)
    target_link_libraries(${target} INTERFACE JPEG::JPEG)
  else()
    unset(LANEFEED_JPEG_IS_TURBO CACHE)
    _lanefeed_missing("libjpeg-turbo 1.5 or later" libjpeg-dev libjpeg-turbo-devel libjpeg-turbo)
  endif()

  set(formats)
  foreach(format IN ITEMS PNG WEBP)
    if(NOT DEFINED LANEFEED_WITH_${format})
      set(LANEFEED_WITH_${format} AUTO)
    endif()
  endforeach()
  if(LANEFEED_WITH_PNG)
    find_package(PNG QUIET)
    if(PNG_FOUND)
      # The first that can ignore a wrong size of zlib's window.
      _lanefeed_check_version(libpng 1.6.3 "libpng-dev;libpng-devel;libpng"
        "PNG_LIBPNG_VER_(MAJOR|MINOR|RELEASE)" "${PNG_PNG_INCLUDE_DIR}/png.h")
      target_link_libraries(${target} INTERFACE PNG::PNG)
      list(APPEND formats PNG)
    elseif(NOT LANEFEED_WITH_PNG STREQUAL AUTO)
      _lanefeed_missing(libpng libpng-dev libpng-devel libpng)
    endif()
  endif()
  if(LANEFEED_WITH_WEBP)
    _lanefeed_link_plain(${target} found WEBP webp/demux.h webpdemux webp)
    if(found)
      list(APPEND formats WEBP)
    elseif(NOT LANEFEED_WITH_WEBP STREQUAL AUTO)
      _lanefeed_missing(libwebp libwebp-dev libwebp-devel libwebp)
    endif()
  endif()
  foreach(format IN LISTS formats)
    target_compile_definitions(${target} INTERFACE LANEFEED_WITH_${format})
  endforeach()

  set(lanefeed_formats "${formats}" PARENT_SCOPE)
  set(lanefeed_missing "${lanefeed_missing}" PARENT_SCOPE)
endfunction()
