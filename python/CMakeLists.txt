# The extension module lanefeed._core. pyproject.toml turns this on.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
  ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

# Hidden, so that no other extension's copy of Lanefeed or of Highway's inline code binds to ours.
set_target_properties(lanefeed_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# A new warning from a user's newer compiler must not stop `pip install`.
option(LANEFEED_PYTHON_WERROR "Treat warnings as errors in the Python build" OFF)
if(NOT LANEFEED_PYTHON_WERROR)
  target_compile_options(lanefeed_warnings INTERFACE -Wno-error)
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN lanefeed ${sources})
target_link_libraries(_core PRIVATE lanefeed_compiled)
# nanobind builds for size, which suits all but the loops over pixels.
set_source_files_properties(src/pixels.cpp PROPERTIES COMPILE_OPTIONS -O2)
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core LIBRARY DESTINATION lanefeed)
# lanefeed/_program.py starts it.
if(LANEFEED_BUILD_TOOLS)
  install(TARGETS lanefeed-load RUNTIME DESTINATION lanefeed/bin)
endif()
# Private to scripts/wheel.sh: a folder with the licences of the libraries that the wheel carries.
if(LANEFEED_PYTHON_NOTICES)
  install(DIRECTORY "${LANEFEED_PYTHON_NOTICES}/" DESTINATION "${SKBUILD_METADATA_DIR}/licenses/bundled")
endif()
