# How the project's targets are declared.

add_library(myofield_options INTERFACE)
target_include_directories(myofield_options INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(myofield_options INTERFACE OpenMP::OpenMP_CXX Threads::Threads)
target_compile_definitions(myofield_options INTERFACE MYOFIELD_VERSION="${PROJECT_VERSION}")
# Without the two maths flags GCC will not vectorise a square root or a select. NaN keeps its
# meaning, which -ffast-math would take away.
target_compile_options(myofield_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wno-missing-field-initializers
    -fno-math-errno -fno-trapping-math -ffp-contract=fast>)
if(CMAKE_UNITY_BUILD)
  # GCC takes a unit's sources for headers, and objects to their file-local types.
  target_compile_options(myofield_options INTERFACE
    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()

# Marks a target as the product's source, as opposed to its tests.
function(myofield_product target)
  target_link_libraries(${target} PUBLIC myofield_options)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${WARNINGS_AS_ERRORS})
endfunction()

# With CMAKE_UNITY_BUILD, each folder of a target is compiled as one unit.
function(myofield_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    file(RELATIVE_PATH group ${PROJECT_SOURCE_DIR} ${folder})
    string(MAKE_C_IDENTIFIER ${group} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# myofield_library(NAME [LINK libraries...] [EXCLUDE regex] [FOLDER folder])
# Every source below the folder becomes myofield_NAME. Programs take all of its objects, so that
# entries which add themselves to a Registry are kept.
function(myofield_library name)
  cmake_parse_arguments(ARG "" "EXCLUDE;FOLDER" "LINK" ${ARGN})
  if(NOT ARG_FOLDER)
    set(ARG_FOLDER .)
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARG_FOLDER}/*.cpp ${ARG_FOLDER}/*.hpp)
  if(ARG_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${ARG_EXCLUDE})
  endif()
  set(target myofield_${name})
  add_library(${target} OBJECT ${sources})
  myofield_product(${target})
  myofield_unite_folders(${target} ${sources})
  target_link_libraries(${target} PUBLIC ${ARG_LINK})
  target_sources(${target} INTERFACE
    $<$<IN_LIST:$<TARGET_PROPERTY:TYPE>,EXECUTABLE$<SEMICOLON>SHARED_LIBRARY>:$<TARGET_OBJECTS:${target}>>)
  set_target_properties(${target} PROPERTIES OPTIMIZE_DEPENDENCIES ON)
endfunction()
