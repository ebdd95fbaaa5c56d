find_package(Qt6 REQUIRED COMPONENTS Test)
# Tests spend their time in the product's code, so they are built for a short compile.
set(CMAKE_CXX_FLAGS_RELEASE -O1)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(myofield_test_support STATIC ${support})
target_link_libraries(myofield_test_support PUBLIC myofield_core Qt6::Test)
target_compile_definitions(myofield_test_support PUBLIC QT_NO_KEYWORDS)
target_precompile_headers(myofield_test_support PRIVATE <QTest> <QTemporaryDir> <QProcess>)
add_library(loopback_only MODULE support/preload/loopback_only.c)
set_target_properties(loopback_only PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin
  COMPILE_OPTIONS -fno-sanitize=all LINK_OPTIONS -fno-sanitize=all)
add_dependencies(myofield_test_support loopback_only)

set(timeout 900)
if(SANITIZE)
  set(timeout 7200)
endif()

# Each FOLDER/**/NAME_test.cpp is a program, and the ctest FOLDER_NAME. The folder's other sources
# are shared by its tests.
function(myofield_tests folder)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  file(GLOB_RECURSE helpers CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER helpers EXCLUDE REGEX "_test\\.cpp$")
  set(shared myofield_test_support ${ARG_LINK})
  set(headers myofield_test_support)
  if(helpers)
    set(headers myofield_${folder}_test_support)
    add_library(${headers} STATIC ${helpers})
    target_link_libraries(${headers} PUBLIC ${shared})
    target_precompile_headers(${headers} PRIVATE <QTest> <QTemporaryDir> <QProcess>)
    set(shared ${headers})
  elseif(ARG_LINK)
    set(headers "")
  endif()
  foreach(source IN LISTS tests)
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE "_test$" "" name ${folder}_${stem})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${shared})
    if(headers)
      target_precompile_headers(${name} REUSE_FROM ${headers})
    endif()
    target_compile_options(${name} PRIVATE -fPIC)  # as the shared headers were compiled
    set_target_properties(${name} PROPERTIES AUTOMOC ON POSITION_INDEPENDENT_CODE OFF
      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${folder} TIMEOUT ${timeout}
      ENVIRONMENT "QT_QPA_PLATFORM=offscreen;OMP_WAIT_POLICY=passive")
  endforeach()
endfunction()

myofield_tests(unit)
target_link_libraries(unit_conformance PRIVATE myofield_checks)
target_link_libraries(unit_network PRIVATE myofield_checks)
target_link_libraries(unit_shape PRIVATE myofield_checks)
target_link_libraries(unit_wall PRIVATE myofield_checks)
myofield_tests(cli)
target_link_libraries(cli_bench PRIVATE myofield_timings)
add_test(NAME cli_slurm
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/slurm_test.sh $<TARGET_FILE:myofield-cli>)
set_tests_properties(cli_slurm PROPERTIES LABELS cli TIMEOUT 900 SKIP_RETURN_CODE 77)
add_test(NAME cli_manual
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/manual_test.sh $<TARGET_FILE:myofield-cli>)
set_tests_properties(cli_manual PROPERTIES LABELS cli TIMEOUT ${timeout}
  ENVIRONMENT OMP_WAIT_POLICY=passive)
myofield_tests(accuracy)
target_link_libraries(accuracy_shape PRIVATE myofield_checks)
myofield_tests(dicom)
if(TARGET myofield_ui)
  myofield_tests(ui LINK myofield_ui)
  target_link_libraries(ui_same_figures PRIVATE Myofield::core)
  add_test(NAME ui_tour_scale_2 COMMAND ui_tour firstScreen analyse motion)
  set_tests_properties(ui_tour_scale_2 PROPERTIES LABELS ui TIMEOUT 900
    ENVIRONMENT "QT_QPA_PLATFORM=offscreen;OMP_WAIT_POLICY=passive;QT_SCALE_FACTOR=2")
  # A benchmark, and so no ctest.
  add_executable(bench_window bench/window.cpp)
  target_link_libraries(bench_window PRIVATE myofield_ui_test_support)
  target_compile_options(bench_window PRIVATE -fPIC)
  set_target_properties(bench_window PROPERTIES POSITION_INDEPENDENT_CODE OFF
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)
endif()

# The job runner without the rest of the window or the solvers, so that a build with
# ThreadSanitizer takes seconds.
add_executable(jobs_runner jobs/runner_test.cpp ../ui/model/jobs/job_runner.cpp)
target_link_libraries(jobs_runner PRIVATE myofield_compute Qt6::Test)
target_compile_options(jobs_runner PRIVATE -fPIC)
target_compile_definitions(jobs_runner PRIVATE QT_NO_KEYWORDS)
set_target_properties(jobs_runner PROPERTIES AUTOMOC ON POSITION_INDEPENDENT_CODE OFF
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testbin)
add_test(NAME jobs_runner COMMAND jobs_runner)
set_tests_properties(jobs_runner PROPERTIES LABELS jobs TIMEOUT 300)

myofield_tests(package)
target_link_libraries(package_library PRIVATE Myofield::core)
# The tests below build the example for real; this target shows it to the linter and to editors.
add_executable(example EXCLUDE_FROM_ALL ../examples/ejection-fraction/main.cpp)
target_link_libraries(example PRIVATE Myofield::core)
# A program that is not built with the sanitizers cannot link a library that is.
if(WITH_GUI AND NOT SANITIZE)
  foreach(way prefix deb tarball)
    add_test(NAME package_${way}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/install_test.sh ${way} ${PROJECT_BINARY_DIR})
    set_tests_properties(package_${way} PROPERTIES LABELS package SKIP_RETURN_CODE 77
      RESOURCE_LOCK install_manifest ENVIRONMENT OMP_WAIT_POLICY=passive)
  endforeach()
endif()
add_test(NAME package_options COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/options_test.sh)
set_tests_properties(package_options PROPERTIES LABELS package)

# Other programs read the exports, write labels and serve studies. scripts/install-test-tools.sh
# makes this Python.
foreach(check exports:Dicom exports:Shapes exports:Imports exports:PublicStudies
    label_files:FromDcmqi label_files:OtherFormats label_files:Names label_files:Sent
    pacs_servers:Dcmqrscp pacs_servers:Pynetdicom reports:Reports)
  string(REGEX MATCH "(.+):(.+)" check ${check})
  set(script ${CMAKE_MATCH_1})
  set(cases ${CMAKE_MATCH_2})
  string(TOLOWER peers_${script}_${cases} name)
  add_test(NAME ${name} COMMAND sh -c "test -x \"$0\" || exit 77; exec \"$0\" -B \"$@\""
    ${PROJECT_SOURCE_DIR}/build/venv/bin/python
    ${CMAKE_CURRENT_SOURCE_DIR}/peers/${script}.py ${cases})
  set_tests_properties(${name} PROPERTIES LABELS peers TIMEOUT 900
    SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "OK \\(skipped="
    ENVIRONMENT "MYOFIELD_CLI=$<TARGET_FILE:myofield-cli>;OMP_WAIT_POLICY=passive")
endforeach()
