myofield_library(load LINK myofield_compute myofield_io $<$<BOOL:${WITH_DICOM}>:myofield_dicom>)
