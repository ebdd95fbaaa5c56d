myofield_library(shape LINK myofield_segment)
