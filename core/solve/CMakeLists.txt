myofield_library(solve LINK myofield_compute)
