# Without Cairo and Pango, a build for a compute node writes all of a report but its PDF.
if(WITH_GUI OR WITH_DICOM)
  set(needed REQUIRED)
endif()
find_package(PkgConfig QUIET ${needed})
if(PKG_CONFIG_FOUND)
  pkg_check_modules(PANGO QUIET ${needed} IMPORTED_TARGET pangocairo cairo-pdf)
endif()

set(parts myofield_io myofield_study myofield_analysis myofield_strain)
if(PANGO_FOUND)
  myofield_library(report LINK ${parts})
  target_link_libraries(myofield_report PRIVATE PkgConfig::PANGO)
  target_compile_definitions(myofield_report PRIVATE MYOFIELD_WITH_PDF
    MYOFIELD_VERSION="${PROJECT_VERSION}")
else()
  myofield_library(report LINK ${parts} EXCLUDE "/pdf/[^/]+$")
endif()
