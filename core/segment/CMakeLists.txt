myofield_library(segment LINK myofield_solve)
