#!/usr/bin/env bash
# Checks what CMake makes of an nvcc that is too old, and of a build without the model.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

mkdir bin
printf '#!/bin/sh\necho "Cuda compilation tools, release 11.8, V11.8.89"\n' >bin/nvcc
chmod +x bin/nvcc

# configure [CMake options...]: hides any real nvcc by looking for programs only below this folder.
configure() {
    cmake -S "$source" -B build --log-level=NOTICE -DWITH_GUI=OFF "$@" 2>&1 | tr -s ' \n' ' '
}
cat >only-here.cmake <<EOF
find_package(PkgConfig REQUIRED)
set(CMAKE_FIND_ROOT_PATH $scratch)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM ONLY)
EOF

# The old nvcc gives a build for the CPU and a note, unless CUDA was demanded.
said=$(configure -DCMAKE_PROJECT_Myofield_INCLUDE="$scratch/only-here.cmake") || fail "$said"
[[ $said == *"CPU only"*"bin/nvcc is CUDA 11.8"* ]] || fail "there is no note in: $said"
if grep -q '[.]cu"' build/compile_commands.json; then fail "the GPU code would be built"; fi

# mentionsModel: whether the build holds the weights, would install them, or would look for them.
mentionsModel() {
    [ -e build/share/myofield/model ] || grep -q safetensors build/cmake_install.cmake ||
        grep -q 'MYOFIELD_WITH_MODEL=true' build/compile_commands.json
}
mentionsModel || fail "the default build has no model"
grep -q 'non-commercial' build/CPackConfig.cmake || fail "the .deb does not state the model's terms"
said=$(configure -DWITH_MODEL=OFF) || fail "$said"
if mentionsModel; then fail "WITH_MODEL=OFF leaves the model in"; fi

if said=$(configure -DWITH_CUDA=ON); then fail "CUDA was demanded, and CMake went on without it"; fi
[[ $said == *"needs the nvcc of CUDA 13"* ]] || fail "the cause is not named in: $said"
