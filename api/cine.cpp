#include <cmath>
#include <filesystem>

#include "api/cine_access.hpp"
#include "core/base/error.hpp"
#include "core/formats/files/guard.hpp"
#include "core/formats/load.hpp"
#include "core/formats/nifti/nifti.hpp"

namespace myofield::api {

struct Cine::Data {
    std::shared_ptr<const Stack> stack;
    std::string input;  ///< what was opened, if anything
};

const std::shared_ptr<const Stack>& CineAccess::stackOf(const Cine& cine) {
    if (!cine.data_) fail("the cine has been moved from");
    return cine.data_->stack;
}

LabelVolume toLabelVolume(std::span<const std::uint8_t> labels, const Extent& extent) {
    if (labels.size() != extent.size()) {
        fail(labels.size(), " labels do not fit images of ", toText(extent));
    }
    LabelVolume volume(extent);
    std::copy(labels.begin(), labels.end(), volume.begin());
    return volume;
}

std::string version() {
    return MYOFIELD_VERSION;
}

Cine::Cine(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

Cine Cine::open(const std::string& path, int stack) {
    return Cine(std::make_shared<Data>(Data{load::pickStack(load::loadStudy(path), stack, path),
                                            std::filesystem::absolute(path)}));
}

Cine Cine::fromPixels(Size size, std::array<double, 3> spacingMm, std::span<const float> pixels) {
    const Extent extent = checkedExtent(size.columns, size.rows, size.slices, size.phases);
    if (pixels.size() != extent.size()) {
        fail(pixels.size(), " pixels do not make images of ", toText(extent));
    }
    for (const double step : spacingMm) {
        if (!std::isfinite(step) || step <= 0) fail("a spacing of ", step, " mm is not positive");
    }
    if (!std::all_of(pixels.begin(), pixels.end(), [](float v) { return std::isfinite(v); })) {
        fail("a pixel is not a finite number");
    }
    auto stack = std::make_shared<Stack>();
    stack->pixels = Volume<float>(extent);
    std::copy(pixels.begin(), pixels.end(), stack->pixels.begin());
    stack->geometry = Geometry::regular({spacingMm[0], spacingMm[1], spacingMm[2]}, size.slices);
    return Cine(std::make_shared<Data>(Data{stack}));
}

Size Cine::size() const {
    const Extent& extent = CineAccess::stackOf(*this)->pixels.extent();
    return {extent.columns, extent.rows, extent.slices, extent.phases};
}

std::array<double, 3> Cine::spacingMm() const {
    const Spacing& spacing = CineAccess::stackOf(*this)->geometry.spacing;
    return {spacing.x, spacing.y, spacing.z};
}

std::span<const float> Cine::pixels() const {
    const Volume<float>& volume = CineAccess::stackOf(*this)->pixels;
    return {volume.data(), volume.size()};
}

const std::vector<std::string>& Cine::warnings() const {
    return CineAccess::stackOf(*this)->warnings;
}

void Cine::writeLabels(const std::string& path, std::span<const std::uint8_t> labels) const {
    const Stack& stack = *CineAccess::stackOf(*this);
    Extent extent = stack.pixels.extent();
    if (labels.size() == extent.onePhase().size()) extent.phases = 1;
    io::checkNiftiOutput(path);
    io::OutputGuard({.writer = "library", .inputs = {data_->input}, .named = {path}}).judge(path);
    io::writeNifti(path, toLabelVolume(labels, extent), stack.geometry, io::phaseStepMs(stack));
}

}  // namespace myofield::api
