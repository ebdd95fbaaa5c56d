#pragma once

#include <cstddef>
#include <memory>

#include "core/compute/host_memory.hpp"

namespace myofield::network::cpu {

/// Eight channels of a pixel, which fill an AVX2 register.
using Channels = float __attribute__((vector_size(32), aligned(4)));
inline constexpr int vectorChannels = 8;

inline Channels& channelsAt(float* first) {
    return *reinterpret_cast<Channels*>(first);
}
inline const Channels& channelsAt(const float* first) {
    return *reinterpret_cast<const Channels*>(first);
}
inline void storeRectified(float* to, const Channels& values) {
    channelsAt(to) = values > 0 ? values : Channels{};
}

/// Frames count through the slices of each phase in turn.
struct FrameRange {
    int begin = 0;
    int end = 0;

    int count() const { return end - begin; }
};

/// One layer's values, [channel, x, y] with the channel running fastest, for the latest few frames.
class Features {
public:
    Features() = default;
    Features(int columns, int rows, int channels, int frames)
        : columns_(columns),
          rows_(rows),
          channels_(channels),
          frames_(frames),
          memory_(allocateOnHost(frames * frameSize() * sizeof(float))) {}

    int columns() const { return columns_; }
    int rows() const { return rows_; }
    int channels() const { return channels_; }
    bool contains(int x, int y) const { return x >= 0 && x < columns_ && y >= 0 && y < rows_; }

    /// A frame takes the place of the oldest one.
    float* frame(int index) const {
        return static_cast<float*>(memory_.get()) + index % frames_ * frameSize();
    }
    std::ptrdiff_t offset(int x, int y) const {
        return (static_cast<std::ptrdiff_t>(y) * columns_ + x) * channels_;
    }

private:
    std::ptrdiff_t frameSize() const { return offset(0, rows_); }

    int columns_ = 0;
    int rows_ = 0;
    int channels_ = 0;
    int frames_ = 0;
    std::shared_ptr<void> memory_;
};

}  // namespace myofield::network::cpu
