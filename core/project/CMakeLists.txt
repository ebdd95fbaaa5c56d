myofield_library(project LINK myofield_load myofield_study myofield_segment)

# Without it, a build for a compute node still writes projects.
if(WITH_GUI OR WITH_DICOM)
  set(needed REQUIRED)
endif()
find_package(nlohmann_json 3.9 QUIET ${needed})
if(nlohmann_json_FOUND)
  target_link_libraries(myofield_project PRIVATE nlohmann_json::nlohmann_json)
  target_compile_definitions(myofield_project PRIVATE MYOFIELD_WITH_JSON_PARSER)
endif()
