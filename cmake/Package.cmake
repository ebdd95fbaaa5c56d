# The .deb that `cpack` makes.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME myofield)
set(CPACK_PACKAGE_CONTACT "The Myofield project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Ventricular function and strain from cardiac cine MRI")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Segments and tracks the heart on an NVIDIA GPU or the CPU.
It is research software, not a medical device.")
if(MYOFIELD_WITH_MODEL)
  string(APPEND CPACK_DEBIAN_PACKAGE_DESCRIPTION "
Its model was trained on ACDC, and is for non-commercial scientific research only
(CC BY-NC-SA 4.0). Cite Bernard et al. 2018, doi 10.1109/TMI.2018.2837502.")
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)

# DebianDepends.cmake adds the libraries. These are what no program links.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ffmpeg, fonts-inter, fonts-dejavu-core")
set(CPACK_MYOFIELD_PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/myofield-cli)
if(WITH_GUI)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", qt6-qpa-plugins")
  list(APPEND CPACK_MYOFIELD_PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/myofield)
endif()
set(CPACK_MYOFIELD_SCRATCH ${PROJECT_BINARY_DIR}/shlibdeps)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/DebianDepends.cmake)

file(CONFIGURE OUTPUT debian/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/triggers)
include(CPack)
