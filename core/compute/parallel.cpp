#include "core/compute/parallel.hpp"

#include <omp.h>

namespace myofield {

int availableThreads() {
    return omp_get_max_threads();
}

}  // namespace myofield
