myofield_library(wall LINK myofield_compute)

# Without fused multiply-adds, every processor and the GPU find the same borders to the last bit.
add_library(myofield_unfused INTERFACE)
target_compile_options(myofield_unfused INTERFACE -ffp-contract=off)
target_link_libraries(myofield_wall PRIVATE myofield_unfused)
