if(NOT WITH_DICOM)
  return()
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(OPENJPEG REQUIRED IMPORTED_TARGET GLOBAL libopenjp2)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET GLOBAL libzip)
pkg_check_modules(LIBSSL REQUIRED IMPORTED_TARGET GLOBAL openssl>=3)
# DCMTK's own CMake package insists on all of its command-line programs being installed.
set(toolkit "")
foreach(name dcmtls dcmnet dcmjpls dcmjpeg dcmimage dcmimgle dcmdata oflog ofstd)
  find_library(DCMTK_${name} ${name} REQUIRED)
  list(APPEND toolkit ${DCMTK_${name}})
endforeach()
find_path(DCMTK_HEADERS dcmtk/config/osconfig.h REQUIRED)

myofield_library(dicom
  LINK myofield_base myofield_compute myofield_io ${toolkit}
    PkgConfig::LIBSSL PkgConfig::OPENJPEG PkgConfig::LIBZIP)
target_include_directories(myofield_dicom SYSTEM PUBLIC ${DCMTK_HEADERS})
target_compile_definitions(myofield_dicom PUBLIC MYOFIELD_WITH_DICOM)
target_compile_definitions(myofield_dicom PRIVATE MYOFIELD_VERSION="${PROJECT_VERSION}")
