# The headers, the CMake package, the pkg-config files and the aarch64 toolchain files. All are
# independent of the architecture, and can be moved with their prefix.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/lanefeed")
configure_package_config_file(cmake/lanefeed-config.cmake.in package/lanefeed-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/lanefeed-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/lanefeed TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(FILES cmake/add_library.cmake cmake/dependencies.cmake
  "${PROJECT_BINARY_DIR}/package/lanefeed-config.cmake"
  "${PROJECT_BINARY_DIR}/package/lanefeed-config-version.cmake" DESTINATION "${package_dir}")

set(toolchains_dir "${CMAKE_INSTALL_DATADIR}/lanefeed/toolchains")
install(DIRECTORY toolchains/ DESTINATION "${toolchains_dir}"
  FILES_MATCHING PATTERN "*.cmake" PATTERN private-apt.sh PATTERN libpng EXCLUDE)
install(PROGRAMS toolchains/make-sysroot.sh DESTINATION "${toolchains_dir}")

function(lanefeed_install_pc pc_name pc_description pc_requires pc_cflags pc_libs)
  file(RELATIVE_PATH pc_prefix "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
  string(REGEX REPLACE "/$" "" pc_prefix "${pc_prefix}")
  set(pc_includedir "${CMAKE_INSTALL_INCLUDEDIR}")
  if(NOT IS_ABSOLUTE "${pc_includedir}")
    set(pc_includedir "\${prefix}/${pc_includedir}")
  endif()
  configure_file(cmake/lanefeed.pc.in package/${pc_name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/package/${pc_name}.pc"
    DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")
endfunction()

lanefeed_install_pc(lanefeed-kernels "Exact image resize, crop, flip and collate kernels"
  "libhwy >= 1.0.3, sleef" "" "")

if(NOT LANEFEED_KERNELS_ONLY)
  set(requires "lanefeed-kernels = ${PROJECT_VERSION}, libjpeg")
  set(cflags -pthread)
  if(PNG IN_LIST lanefeed_formats)
    string(APPEND requires ", libpng")
    string(APPEND cflags " -DLANEFEED_WITH_PNG")
  endif()
  if(WEBP IN_LIST lanefeed_formats)
    string(APPEND requires ", libwebpdemux, libwebp")
    string(APPEND cflags " -DLANEFEED_WITH_WEBP")
  endif()
  lanefeed_install_pc(lanefeed "${PROJECT_DESCRIPTION}" "${requires}" "${cflags}" -pthread)
endif()
