file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/*.hpp)
set(source ${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp)
add_custom_command(OUTPUT ${source} DEPENDS ${headers}
  COMMAND ${CMAKE_COMMAND} -DCORE=${PROJECT_SOURCE_DIR}/core -DOUTPUT=${source}
          -P ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake VERBATIM)
add_library(myofield_build_id STATIC ${source})

myofield_library(compute LINK myofield_base myofield_build_id ${CMAKE_DL_LIBS})
