# These ship as `selftest` and `bench`, and need no Qt.
myofield_library(timings FOLDER timings LINK myofield_core)
myofield_library(checks FOLDER conformance LINK myofield_core)
myofield_library(bench FOLDER bench LINK myofield_checks myofield_timings)
# Each of their files takes the names of its own method, and those clash.
set_target_properties(myofield_checks myofield_bench PROPERTIES UNITY_BUILD OFF)
