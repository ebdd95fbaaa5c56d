# The library that other programs link. It holds all of core and shows none of it, so that core can
# change while the installed header keeps its promise.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(myofield_api SHARED ${sources})
add_library(Myofield::core ALIAS myofield_api)
myofield_unite_folders(myofield_api ${sources})
target_link_libraries(myofield_api PRIVATE myofield_core)
target_include_directories(myofield_api INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
target_compile_features(myofield_api INTERFACE cxx_std_20)
target_link_options(myofield_api PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exported.map)
# Raise SOVERSION when a struct of the header changes. A program that was compiled against the older
# header then keeps its older library, and does not misread this one's results.
set_target_properties(myofield_api PROPERTIES
  OUTPUT_NAME myofield EXPORT_NAME core SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  COMPILE_WARNING_AS_ERROR ${WARNINGS_AS_ERRORS})
