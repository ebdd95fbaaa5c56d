#pragma once

#include <memory>

#include "core/methods/network/pixel.hpp"
#include "gpu/network/features.cuh"

namespace myofield::network::cuda {

/// The finest level, where the images come in and the shares go out. Both arrays start at the
/// batch's first frame.
class FinestLevel {
public:
    virtual ~FinestLevel() = default;

    /// Whether the calls need `spare`, which has the shape of `skip`.
    virtual bool needsSpare() const = 0;
    virtual void enter(const float* images, const Features& skip, const Features& spare,
                       const Batch& batch) const = 0;
    /// `reduced` is the next level's result, brought to this level's width. It may share its memory
    /// with `spare`.
    virtual void leave(const Features& reduced, const Features& skip, const Features& spare,
                       const Batch& batch, Shares* shares) const = 0;
};

/// Layer by layer, for any width.
std::unique_ptr<FinestLevel> layeredFinestLevel(const Weights& weights, bool portable);

inline constexpr int fusedWidth = 16;
/// One kernel on the way in and one on the way out, for a level of `fusedWidth` channels.
std::unique_ptr<FinestLevel> fusedFinestLevel(const Weights& weights, bool portable);

/// In one store, which the alignment of `Shares` would not allow the compiler.
__device__ inline void storeShares(Shares* to, const std::array<float, classes>& logits) {
    const Shares shares = sharesOf(logits);
    *reinterpret_cast<uchar4*>(to) = {shares[0], shares[1], shares[2], shares[3]};
}

}  // namespace myofield::network::cuda
