myofield_library(wall LINK myofield_base)
