myofield_library(motion LINK myofield_solve)
