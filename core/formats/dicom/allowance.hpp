#pragma once

#include <atomic>

#include "core/base/error.hpp"
#include "core/base/volume.hpp"
#include "core/formats/dicom/limits.hpp"

namespace myofield::dicom {

/// Counts the images of one input against its limits. Any thread may use it.
class Allowance {
public:
    /// Whether they still fit.
    bool add(const Extent& images) {
        pixels_ += static_cast<std::int64_t>(images.size());
        frames_ += std::int64_t{images.slices} * images.phases;
        return !beyond();
    }
    void add(const Allowance& other) {
        pixels_ += other.pixels_;
        frames_ += other.frames_;
    }
    /// Whether more than one part in `parts` is used.
    bool beyond(int parts = 1) const {
        return pixels_ > maxVoxels / parts || frames_ > maxInputFrames / parts;
    }
    void check() const {
        if (!beyond()) return;
        fail("it holds more than ",
             pixels_ > maxVoxels ? concat(maxVoxels, " pixels") : concat(maxInputFrames, " frames"),
             ": open a part of it");
    }

private:
    std::atomic<std::int64_t> pixels_ = 0;
    std::atomic<std::int64_t> frames_ = 0;
};

}  // namespace myofield::dicom
