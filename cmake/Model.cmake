# The trained model, with its card and licence. The programs and the library find it at
# ../share/myofield/model from themselves, in the build folder as in an installation.

option(WITH_MODEL "Include the trained model, which is for non-commercial research only" ON)

set(model_folder share/myofield/model)
file(GLOB model_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/model/*)
set(MYOFIELD_WITH_MODEL false)
if(WITH_MODEL)
  if(NOT EXISTS ${PROJECT_SOURCE_DIR}/resources/model/myofield-unet.safetensors)
    message(FATAL_ERROR "resources/model/myofield-unet.safetensors is missing. Restore it, or pass "
      "-DWITH_MODEL=OFF to build without a model.")
  endif()
  set(MYOFIELD_WITH_MODEL true)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${model_folder})
  foreach(file IN LISTS model_files)
    configure_file(${file} ${PROJECT_BINARY_DIR}/${model_folder} COPYONLY)
  endforeach()
  install(FILES ${model_files} DESTINATION ${model_folder})
else()
  file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/${model_folder})
endif()
