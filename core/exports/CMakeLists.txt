myofield_library(exports LINK myofield_project myofield_report myofield_surface)

# Only the build for a compute node may go without giflib.
if(WITH_GUI OR WITH_DICOM)
  set(needed REQUIRED)
endif()
find_package(GIF 5 QUIET ${needed})
if(GIF_FOUND)
  target_link_libraries(myofield_exports PRIVATE GIF::GIF)
  target_compile_definitions(myofield_exports PRIVATE MYOFIELD_WITH_GIF)
endif()
