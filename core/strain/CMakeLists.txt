myofield_library(strain LINK myofield_motion)
