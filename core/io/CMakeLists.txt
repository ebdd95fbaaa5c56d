# zlib is named by its run-time library, so that a compute node needs no development package.
myofield_library(io LINK myofield_base -l:libz.so.1)

# Only the build for a compute node may go without pictures, and without reading CSV.
if(WITH_GUI OR WITH_DICOM)
  set(needed REQUIRED)
endif()
find_package(PNG QUIET ${needed})
find_package(TIFF 4.5 QUIET ${needed})
foreach(format PNG TIFF)
  if(${format}_FOUND)
    target_link_libraries(myofield_io PRIVATE ${format}::${format})
    target_compile_definitions(myofield_io PRIVATE MYOFIELD_WITH_${format})
  endif()
endforeach()

find_library(CSV_LIBRARY csv ${needed})
if(CSV_LIBRARY)
  target_link_libraries(myofield_io PRIVATE ${CSV_LIBRARY})
  target_compile_definitions(myofield_io PRIVATE MYOFIELD_WITH_CSV)
endif()
