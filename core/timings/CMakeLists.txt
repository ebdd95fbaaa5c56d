myofield_library(timings LINK myofield_io)
