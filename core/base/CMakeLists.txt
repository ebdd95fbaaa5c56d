myofield_library(base)
