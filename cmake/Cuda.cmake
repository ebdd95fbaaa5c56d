# Decides whether the GPU module is built, and for which cards. It leaves WITH_CUDA as ON or OFF.

if(NOT WITH_CUDA)
  return()
endif()

set(oldest_cuda 13.0)

# A machine may have several: Debian 12's own nvcc is 11.8, and NVIDIA's lies in /usr/local/cuda.
function(myofield_check_nvcc accepted nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(NOT banner MATCHES "release ([0-9]+\\.[0-9]+)")
    set_property(GLOBAL PROPERTY unfit_nvcc "${nvcc} does not give its version")
  elseif(CMAKE_MATCH_1 VERSION_LESS oldest_cuda)
    set_property(GLOBAL PROPERTY unfit_nvcc "${nvcc} is CUDA ${CMAKE_MATCH_1}")
  else()
    return()
  endif()
  set(${accepted} FALSE PARENT_SCOPE)
endfunction()

if(NOT CMAKE_CUDA_COMPILER)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin
    VALIDATOR myofield_check_nvcc)
endif()
set(fit FALSE)
if(CMAKE_CUDA_COMPILER)
  set(fit TRUE)
  myofield_check_nvcc(fit ${CMAKE_CUDA_COMPILER})
endif()

if(NOT fit)
  get_property(reason GLOBAL PROPERTY unfit_nvcc)
  if(NOT reason)
    set(reason "none was found")
  endif()
  set(reason "The GPU code needs the nvcc of CUDA ${oldest_cuda} or later, and ${reason}.")
  if(NOT WITH_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "${reason} Pass -DWITH_CUDA=AUTO to build for the CPU instead.")
  endif()
  message(NOTICE "Note: Myofield is being built for the CPU only. ${reason}")
  set(WITH_CUDA OFF)
  return()
endif()
set(WITH_CUDA ON)

# Machine code for Hopper, and PTX that the driver compiles for any other card from Turing on.
set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90-real" CACHE STRING "GPU architectures")
enable_language(CUDA)
if(EVERY_GPU)
  # A driver cannot compile the PTX of a newer nvcc, so packages hold machine code: Turing, Ampere,
  # Ada, Hopper, and Blackwell for servers and for desks, with PTX for later cards. Cards that have
  # the same instructions for our purposes share one pass of nvcc's front end, which is its slow
  # part. CMAKE_CUDA_ARCHITECTURES cannot say that.
  set(CMAKE_CUDA_ARCHITECTURES OFF)
  string(APPEND CMAKE_CUDA_FLAGS " -gencode=arch=compute_75,code=sm_75"
    " -gencode=arch=compute_80,code=[sm_80,sm_89]"
    " -gencode=arch=compute_90,code=[sm_90,sm_100,sm_120,compute_90]")
endif()
# CUDA 13 has no nvToolsExt. Debian 12's CMake then fails while it marks that library as deprecated,
# which it does only for a project that requires 3.25.
block(SCOPE_FOR VARIABLES)
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
  find_package(CUDAToolkit REQUIRED)
endblock()
# CMake 3.25 does not know that nvcc speaks C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
