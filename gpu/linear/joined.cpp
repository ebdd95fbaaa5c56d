#include "gpu/linear/joined.hpp"

#include <algorithm>

#include "core/compute/parallel.hpp"
#include "gpu/runtime/staging.hpp"

namespace myofield::gpu {
namespace {

/// Where each image starts in the joined array.
class Joints {
public:
    explicit Joints(std::span<const ImageView<const float>> images) : starts_(images.size() + 1) {
        for (std::size_t i = 0; i < images.size(); ++i) {
            starts_[i + 1] = starts_[i] + images[i].size();
        }
    }

    std::size_t bytes() const { return starts_.back() * sizeof(float); }

    /// Calls `copy(image, place in it, place in the piece, count)` for each part of a piece.
    template <class Copy>
    void forEachPart(std::size_t offset, std::size_t pieceBytes, Copy copy) const {
        const std::size_t first = offset / sizeof(float);
        const std::size_t end = first + pieceBytes / sizeof(float);
        std::size_t i = std::upper_bound(starts_.begin(), starts_.end(), first) - starts_.begin();
        for (std::size_t at = first; at < end; at = starts_[i++]) {
            copy(i - 1, at - starts_[i - 1], at - first, std::min(end, starts_[i]) - at);
        }
    }

private:
    std::vector<std::size_t> starts_;
};

}  // namespace

void uploadJoined(float* device, std::span<const ImageView<const float>> images, int threads) {
    const Joints joints(images);
    uploadPieces(device, joints.bytes(), threads, [&](void* piece, auto offset, auto bytes) {
        joints.forEachPart(offset, bytes, [&](auto i, auto from, auto to, auto count) {
            std::copy_n(images[i].data + from, count, static_cast<float*>(piece) + to);
        });
    });
}

std::vector<Image<float>> downloadJoined(const float* device,
                                         std::span<const ImageView<const float>> like,
                                         int threads) {
    std::vector<Image<float>> images(like.size());
    parallelFor(static_cast<int>(like.size()), threads,
                [&](int i) { images[i] = Image<float>(like[i].columns, like[i].rows); });
    const Joints joints(like);
    downloadPieces(device, joints.bytes(), threads, [&](void* piece, auto offset, auto bytes) {
        joints.forEachPart(offset, bytes, [&](auto i, auto to, auto from, auto count) {
            std::copy_n(static_cast<const float*>(piece) + from, count, images[i].data() + to);
        });
    });
    return images;
}

}  // namespace myofield::gpu
