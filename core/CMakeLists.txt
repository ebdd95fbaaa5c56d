# Each folder is a library. cmake/Layers.cmake says which others it may include.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS base/*.hpp compute/*.hpp methods/*.hpp)
add_custom_command(OUTPUT build_id.cpp DEPENDS ${headers}
  COMMAND ${CMAKE_COMMAND} -DCORE=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=build_id.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake VERBATIM)
add_library(myofield_build_id STATIC build_id.cpp)

myofield_library(base FOLDER base LINK fmt::fmt nlohmann_json::nlohmann_json)
target_link_libraries(myofield_base PRIVATE utf8cpp)
myofield_library(compute FOLDER compute LINK myofield_base myofield_build_id ${CMAKE_DL_LIBS})

# Without fused multiply-adds, every processor and the GPU find the same borders to the last bit.
myofield_library(methods_wall FOLDER methods/wall LINK myofield_compute)
add_library(myofield_unfused INTERFACE)
target_compile_options(myofield_unfused INTERFACE -ffp-contract=off)
target_link_libraries(myofield_methods_wall PRIVATE myofield_unfused)

myofield_library(methods FOLDER methods EXCLUDE /methods/wall/
  LINK myofield_methods_wall PkgConfig::FFTW ZLIB::ZLIB ${DNNL_LIBRARY})
set_source_files_properties(methods/network/model_choice.cpp
  PROPERTIES COMPILE_DEFINITIONS MYOFIELD_WITH_MODEL=${MYOFIELD_WITH_MODEL})
myofield_library(formats FOLDER formats
  LINK myofield_compute ZLIB::ZLIB PNG::PNG TIFF::TIFF ${CSV_LIBRARY} ${DCMTK_LIBRARIES}
    PkgConfig::LIBSSL PkgConfig::OPENJPEG PkgConfig::LIBZIP PkgConfig::ISAL)
target_link_libraries(myofield_formats PRIVATE ${NIFTI_LIBRARY})
target_include_directories(myofield_formats SYSTEM PRIVATE ${NIFTI_INCLUDE_DIR})
myofield_library(heart FOLDER heart LINK myofield_methods)
myofield_library(work FOLDER work LINK myofield_heart myofield_formats)
target_link_libraries(myofield_work PRIVATE GIF::GIF PkgConfig::PANGO PkgConfig::TURBOJPEG)

add_library(myofield_core INTERFACE)
target_link_libraries(myofield_core INTERFACE myofield_work)
