file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(myofield-cli ${sources})
myofield_product(myofield-cli)
target_link_libraries(myofield-cli PRIVATE myofield_core myofield_conformance myofield_bench)
set_source_files_properties(cli/main.cpp PROPERTIES
  COMPILE_DEFINITIONS MYOFIELD_VERSION="${PROJECT_VERSION}")
if(WITH_CUDA)
  add_dependencies(myofield-cli myofield-gpu)
endif()
