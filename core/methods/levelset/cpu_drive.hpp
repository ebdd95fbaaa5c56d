#pragma once

#include <span>

#include "core/methods/levelset/drive.hpp"

namespace myofield::levelset {

/// Fills `drive`, one value for each voxel. `hints` may be empty.
void computeDrive(const VolumeView<float>& image, std::span<const Drive> hints,
                  const DriveRule& rule, int threads, Drive* drive);

}  // namespace myofield::levelset
