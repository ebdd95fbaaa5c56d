myofield_library(cohort LINK myofield_pipeline)
target_compile_definitions(myofield_cohort PRIVATE MYOFIELD_VERSION="${PROJECT_VERSION}")

# Without Pango, a build for a compute node draws its sheets without captions, and takes accents
# in a path as they are.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(CAPTIONS QUIET IMPORTED_TARGET pangocairo)
endif()
if(CAPTIONS_FOUND)
  target_link_libraries(myofield_cohort PRIVATE PkgConfig::CAPTIONS)
  target_compile_definitions(myofield_cohort PRIVATE MYOFIELD_WITH_PANGO)
endif()
find_package(PNG QUIET)
if(PNG_FOUND)
  target_compile_definitions(myofield_cohort PRIVATE MYOFIELD_WITH_SHEETS)
endif()
