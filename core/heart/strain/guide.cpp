#include "core/heart/strain/guide.hpp"

#include <functional>
#include <utility>

#include "core/base/masks.hpp"
#include "core/base/statistics.hpp"
#include "core/base/vectorised.hpp"
#include "core/compute/parallel.hpp"

namespace myofield::strain {
namespace {

/// How much of its contrast the image keeps outside the labels: little where the heart is in any
/// phase, so that the borders lead there, and all of it further out.
Image<float> contrastAround(const LabelVolume& labels, int slice, Region region, Spacing spacing) {
    constexpr float nearHeart = 0.05F;
    constexpr float fadeMm = 50;
    Mask heart(region.columns, region.rows);
    for (int phase = 0; phase < labels.phases(); ++phase) {
        for (int y = 0; y < region.rows; ++y) {
            const std::uint8_t* row = &labels(region.x, region.y + y, slice, phase);
            std::transform(row, row + region.columns, &heart(0, y), &heart(0, y), std::bit_or());
        }
    }
    Image<float> contrast = distanceTo(heart, spacing);
    for (float& value : contrast)
        value = std::min(nearHeart + value * value / (fadeMm * fadeMm), 1.0F);
    return contrast;
}

/// Writes one slice of the cine, within `region`, to all phases of `guide`.
void paintSlice(const Volume<float>& cine, const LabelVolume* labels, int slice, int reference,
                Region region, Spacing spacing, Volume<float>& guide) {
    // Blood is 1 and the tissue around the heart near 0, so the wall between them has two borders.
    constexpr float darkestWall = 0.3F;
    constexpr float wallContrast = 0.2F;
    const Image<float> sample = crop(cine.frame(slice, reference), region);
    const auto low = static_cast<float>(quantile(sample, 0.01));
    const auto span = static_cast<float>(quantile(sample, 0.99)) - low;
    const float scale = span > 1e-30F ? 1 / span : 0;
    const Image<float> contrast =
        labels != nullptr ? contrastAround(*labels, slice, region, spacing) : Image<float>();
    for (int phase = 0; phase < cine.phases(); ++phase) {
        vectorised([&] {
            for (int y = 0; y < region.rows; ++y) {
                const float* from = &cine(region.x, region.y + y, slice, phase);
                float* to = &guide(0, y, slice, phase);
                for (int x = 0; x < region.columns; ++x)
                    to[x] = std::clamp((from[x] - low) * scale, 0.0F, 1.0F);
                if (labels == nullptr) continue;
                const std::uint8_t* label = &(*labels)(region.x, region.y + y, slice, phase);
                const float* kept = &contrast(0, y);
                for (int x = 0; x < region.columns; ++x) {
                    const float tissue = label[x] == LvMyocardium
                                             ? darkestWall + wallContrast * to[x]
                                             : kept[x] * to[x];
                    to[x] = label[x] == LvCavity || label[x] == RvCavity ? 1 : tissue;
                }
            }
        });
    }
}

}  // namespace

motion::Tracking trackWithLabels(const Volume<float>& cine, const LabelVolume& labels,
                                 const std::vector<bool>& guided, Spacing spacing,
                                 motion::TrackRequest request, const motion::Options& options,
                                 const Backend& backend, RunControl& control,
                                 const motion::TrackPreview& preview) {
    const Region region = std::exchange(request.region, {});
    request.composed = true;
    auto guide = Volume<float>::unset({region.columns, region.rows, cine.slices(), cine.phases()});
    parallelFor(cine.slices(), backend.threads(), [&](int slice) {
        paintSlice(cine, guided[slice] ? &labels : nullptr, slice, request.reference, region,
                   spacing, guide);
    });
    const auto onWholeFrames = [&](motion::Tracking tracking) {
        for (auto* fields : {&tracking.fields, &tracking.steps}) {
            for (motion::Field& field : *fields) {
                field.extent = cine.extent().onePhase();
                field.lattice.axes[0].first += region.x;
                field.lattice.axes[1].first += region.y;
            }
        }
        return tracking;
    };
    motion::TrackPreview show;
    if (preview) show = [&](const motion::Tracking& now) { preview(onWholeFrames(now)); };
    return onWholeFrames(motion::track(guide, spacing, request, options, backend, control, show));
}

}  // namespace myofield::strain
