#pragma once

#include "core/compute/host_memory.hpp"
#include "core/methods/levelset/grid.hpp"

namespace myofield::levelset {

/// A byte for each voxel, left unset: clearing a Volume takes as long as a GPU's whole evolution.
template <class Byte>
class ByteVolume {
public:
    ByteVolume() = default;
    explicit ByteVolume(Extent extent) : extent_(extent), memory_(allocateOnHost(extent.size())) {}
    ByteVolume(ByteVolume&&) noexcept = default;
    ByteVolume& operator=(ByteVolume&&) noexcept = default;

    const Extent& extent() const { return extent_; }
    std::size_t size() const { return extent_.size(); }
    Byte* begin() const { return static_cast<Byte*>(memory_.get()); }
    Byte* end() const { return begin() + size(); }
    std::span<Byte> slice(int z) const {
        return {begin() + extent_.index(0, 0, z), extent_.index(0, 0, 1)};
    }
    VolumeView<Byte> view() const { return {begin(), extent_}; }
    /// Gives the bytes up, and is empty afterwards.
    std::shared_ptr<void> release() {
        extent_ = {};
        return std::move(memory_);
    }

    bool operator==(const ByteVolume& other) const {
        return extent_ == other.extent_ && std::equal(begin(), end(), other.begin());
    }

private:
    Extent extent_;
    std::shared_ptr<void> memory_;
};

}  // namespace myofield::levelset
