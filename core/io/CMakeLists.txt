# zlib is named by its run-time library, so that a compute node needs no development package.
myofield_library(io LINK myofield_base -l:libz.so.1)
