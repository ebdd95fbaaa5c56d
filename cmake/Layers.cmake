# Each build fails if a source file includes a header of a layer that it may not use.
# A rule is a folder, and the folders besides itself whose headers it may include.
set(rules
  "core/base:"
  "core/compute:core/base"
  "core/methods:core/base|core/compute"
  "core/formats:core/base|core/compute"
  "core/heart:core/base|core/compute|core/methods"
  "core/work:core"
  "gpu:core/base|core/compute|core/methods"
  "checks:core"
  "api:core"
  "ui/model:core"
  "ui/widgets:core|ui/model"
  "ui/workspaces:core|ui/model|ui/widgets"
  "ui/window:core|checks/timings|ui")

if(NOT CMAKE_SCRIPT_MODE_FILE)
  add_custom_target(layers COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_LIST_FILE}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Checking the layers" VERBATIM)
  return()
endif()

foreach(rule IN LISTS rules)
  string(REGEX MATCH "(.+):(.*)" rule ${rule})
  set(layer ${CMAKE_MATCH_1})
  string(JOIN "|" allowed ${layer} ${CMAKE_MATCH_2})
  file(GLOB_RECURSE sources ${layer}/*.?pp ${layer}/*.cu ${layer}/*.cuh)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} includes REGEX "^#include \"(app|checks|core|gpu|tests|ui|\\.\\.)/")
    list(FILTER includes EXCLUDE REGEX "\"(${allowed})/")
    if(includes)
      message(SEND_ERROR "${source}: ${layer} may not use ${includes}")
    endif()
  endforeach()
endforeach()
