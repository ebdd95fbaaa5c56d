myofield_library(surface LINK myofield_base)
