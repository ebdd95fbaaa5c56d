# The libraries that Myofield needs. scripts/packages names their Debian packages.

find_package(PkgConfig REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(utf8cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(GIF 5 REQUIRED)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3f)
pkg_check_modules(PANGO REQUIRED IMPORTED_TARGET pangocairo cairo-pdf)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(TURBOJPEG REQUIRED IMPORTED_TARGET libturbojpeg)
pkg_check_modules(OPENJPEG REQUIRED IMPORTED_TARGET libopenjp2)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(LIBSSL REQUIRED IMPORTED_TARGET openssl>=3)
find_library(CSV_LIBRARY csv REQUIRED)
# oneDNN's own CMake package insists on OpenCL's headers, which we do not use.
find_library(DNNL_LIBRARY dnnl REQUIRED)
# Debian's CMake package for nifti_clib names files that it does not ship.
find_library(NIFTI_LIBRARY nifti2 REQUIRED)
find_path(NIFTI_INCLUDE_DIR nifti2_io.h PATH_SUFFIXES nifti REQUIRED)

# DCMTK's own CMake package insists on all of its command-line programs being installed.
foreach(name dcmtls dcmnet dcmjpls dcmjpeg dcmimage dcmimgle dcmdata oflog ofstd)
  find_library(DCMTK_${name} ${name} REQUIRED)
  list(APPEND DCMTK_LIBRARIES ${DCMTK_${name}})
endforeach()
