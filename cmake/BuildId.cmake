# Run as a script: writes OUTPUT, a source file that holds a digest of the headers that
# the GPU module shares with the program.
file(GLOB_RECURSE headers ${CORE}/base/*.hpp ${CORE}/compute/*.hpp ${CORE}/methods/*.hpp)
set(digests "")
foreach(header IN LISTS headers)
  file(SHA1 ${header} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA1 id "${digests}")
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "namespace myofield {
const char* buildId() { return \"${id}\"; }
}
")
