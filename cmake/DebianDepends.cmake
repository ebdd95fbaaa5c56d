# Run by cpack. Its own scan would read the GPU module too, and make NVIDIA's libraries a must.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()
file(WRITE ${CPACK_MYOFIELD_SCRATCH}/debian/control "")
execute_process(COMMAND dpkg-shlibdeps -O --warnings=0 ${CPACK_MYOFIELD_PROGRAMS}
  WORKING_DIRECTORY ${CPACK_MYOFIELD_SCRATCH} RESULT_VARIABLE failed ERROR_VARIABLE complaints
  OUTPUT_VARIABLE libraries OUTPUT_STRIP_TRAILING_WHITESPACE)
if(failed)
  message(FATAL_ERROR "dpkg-shlibdeps (of the package dpkg-dev) failed: ${failed} ${complaints}")
endif()
string(REPLACE "shlibs:Depends=" "" libraries "${libraries}")
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${libraries}")
