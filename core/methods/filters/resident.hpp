#pragma once

#include "core/methods/filters/kernels.hpp"

namespace myofield::filters {

/// Planes in a back end's memory. The CPU works on the host's planes themselves.
class Resident {
public:
    /// Memory of its own, shaped like `shape`.
    static Resident scratch(Kernels& kernels, Planes shape) {
        Resident resident;
        resident.memory_ = kernels.allocate(shape.bytes());
        resident.planes_ = shape;
        resident.planes_.data = resident.memory_.get();
        return resident;
    }

    /// Room for a result that deliver() will bring to `host`.
    static Resident output(Kernels& kernels, Planes host) {
        Resident resident;
        resident.planes_ = host;
        if (!kernels.usesHostMemory()) resident = scratch(kernels, host);
        resident.host_ = host.data;
        return resident;
    }

    static Resident input(Kernels& kernels, Planes host) {
        Resident resident = output(kernels, host);
        if (resident.memory_)
            kernels.copy(host, resident.planes_.data, Kernels::Direction::FromHost);
        return resident;
    }

    void deliver(Kernels& kernels) const {
        if (memory_) kernels.copy(planes_, host_, Kernels::Direction::ToHost);
    }

    operator Planes() const { return planes_; }

private:
    Planes planes_;
    void* host_ = nullptr;
    std::shared_ptr<void> memory_;
};

}  // namespace myofield::filters
