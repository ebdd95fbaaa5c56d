# The module takes from core only the objects that its kernels call.
add_library(myofield_gpu_core STATIC $<TARGET_OBJECTS:myofield_base>)
set_target_properties(myofield_gpu_core PROPERTIES LINKER_LANGUAGE CXX)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu *.cpp)
add_library(myofield-gpu MODULE ${sources} ${PROJECT_SOURCE_DIR}/core/compute/crew.cpp
  ${PROJECT_SOURCE_DIR}/core/compute/host_memory.cpp)
myofield_product(myofield-gpu)
set_target_properties(myofield-gpu PROPERTIES PREFIX "" CUDA_RUNTIME_LIBRARY Static
  UNITY_BUILD OFF INSTALL_RPATH /usr/local/cuda/lib64 INSTALL_RPATH_USE_LINK_PATH ON)
set(cuda_options
  --default-stream=per-thread --expt-relaxed-constexpr --extended-lambda
  $<$<NOT:$<BOOL:${EVERY_GPU}>>:-lineinfo>  # for the profiler; it would swell a package
  -diag-suppress=554  # ImageView<const T> converts to itself, which is harmless
  -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers,-Wno-unknown-pragmas)
target_compile_options(myofield-gpu PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
# As in core/methods/wall.
set_source_files_properties(wall/searches.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
# The network's fastest kernels use instructions that Hopper alone has.
if(EVERY_GPU OR "90-real" IN_LIST CMAKE_CUDA_ARCHITECTURES)
  set_source_files_properties(network/layer.cu PROPERTIES
    COMPILE_OPTIONS -gencode=arch=compute_90a,code=sm_90a)
endif()
target_link_options(myofield-gpu PRIVATE LINKER:--no-undefined LINKER:--as-needed)
target_link_libraries(myofield-gpu PRIVATE
  myofield_gpu_core myofield_build_id fmt::fmt CUDA::cublas CUDA::cusparse CUDA::cufft)
