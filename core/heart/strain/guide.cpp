#include "core/heart/strain/guide.hpp"

#include <functional>
#include <utility>

#include "core/base/masks.hpp"
#include "core/base/prefetch.hpp"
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
    // Whole rows are quicker to walk than parts of them.
    Mask rows(labels.columns(), region.rows);
    vectorised([&] {
        for (int phase = 0; phase < labels.phases(); ++phase) {
            std::transform(rows.begin(), rows.end(), labels.frame(slice, phase).row(region.y),
                           rows.begin(), std::bit_or());
        }
    });
    Image<float> contrast =
        distanceTo(crop(rows.view(), {region.x, 0, region.columns, region.rows}), spacing);
    for (float& value : contrast)
        value = std::min(nearHeart + value * value / (fadeMm * fadeMm), 1.0F);
    return contrast;
}

/// Paints the frames of one slice, within a region.
class Painter {
public:
    Painter() = default;
    /// Without `labels` the image is only scaled.
    Painter(const Volume<float>& cine, const LabelVolume* labels, int slice, int reference,
            Region region, Spacing spacing)
        : cine_(&cine), labels_(labels), slice_(slice), region_(region) {
        const Image<float> sample = crop(cine.frame(slice, reference), region);
        low_ = static_cast<float>(quantile(sample, 0.01));
        const auto span = static_cast<float>(quantile(sample, 0.99)) - low_;
        scale_ = span > 1e-30F ? 1 / span : 0;
        if (labels != nullptr) contrast_ = contrastAround(*labels, slice, region, spacing);
    }

    void paint(int phase, ImageView<float> into) const {
        // Blood is 1 and the tissue around the heart near 0, so the wall between them has two
        // borders.
        constexpr float darkestWall = 0.3F;
        constexpr float wallContrast = 0.2F;
        const ImageView<const float> frame = cine_->frame(slice_, phase);
        prefetch(frame, region_);
        const Mask labels =
            labels_ != nullptr ? crop(labels_->frame(slice_, phase), region_) : Mask();
        vectorised([&, low = low_, scale = scale_] {
            for (int y = 0; y < into.rows; ++y) {
                const float* from = &frame(region_.x, region_.y + y);
                std::transform(from, from + into.columns, into.row(y), [=](float value) {
                    return std::clamp((value - low) * scale, 0.0F, 1.0F);
                });
            }
            float* to = into.data;
            const float* kept = contrast_.data();
            const std::uint8_t* label = labels.data();
            for (std::size_t i = 0, size = labels.size(); i < size; ++i) {
                const float outside = kept[i] * to[i];
                const float tissue =
                    label[i] == LvMyocardium ? darkestWall + wallContrast * to[i] : outside;
                to[i] = label[i] == LvCavity || label[i] == RvCavity ? 1 : tissue;
            }
        });
    }

private:
    const Volume<float>* cine_ = nullptr;
    const LabelVolume* labels_ = nullptr;
    int slice_ = 0;
    Region region_;
    float low_ = 0;
    float scale_ = 0;
    Image<float> contrast_;
};

}  // namespace

motion::Tracking trackWithLabels(const Volume<float>& cine, const LabelVolume& labels,
                                 const std::vector<bool>& guided, Spacing spacing,
                                 motion::TrackRequest request, const motion::Options& options,
                                 const Backend& backend, RunControl& control,
                                 const motion::TrackPreview& preview) {
    const Region region = std::exchange(request.region, {});
    request.composed = true;
    auto guide = Volume<float>::unset({region.columns, region.rows, cine.slices(), cine.phases()});
    std::vector<Painter> painters(cine.slices());
    parallelFor(cine.slices(), backend.threads(), [&](int slice) {
        painters[slice] = Painter(cine, guided[slice] ? &labels : nullptr, slice, request.reference,
                                  region, spacing);
    });
    forEachFrame(cine.slices(), cine.phases(), backend.threads(), [&](int slice, int phase) {
        painters[slice].paint(phase, guide.frame(slice, phase));
    });
    const auto onWholeFrames = [&](motion::Tracking tracking) {
        for (auto* fields : {&tracking.fields, &tracking.steps}) {
            for (motion::Field& field : *fields) {
                field.extent = cine.extent().onePhase();
                field.lattice = field.lattice.movedBy(region.x, region.y);
            }
        }
        return tracking;
    };
    if (request.meanwhile) {
        request.meanwhile = [given = request.meanwhile, region](const motion::Lattice& lattice,
                                                                Crew& crew) {
            given(lattice.movedBy(region.x, region.y), crew);
        };
    }
    motion::TrackPreview show;
    if (preview) show = [&](const motion::Tracking& now) { preview(onWholeFrames(now)); };
    return onWholeFrames(motion::track(guide, spacing, request, options, backend, control, show));
}

}  // namespace myofield::strain
