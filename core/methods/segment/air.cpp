#include "core/methods/segment/air.hpp"

#include <optional>

#include "core/base/error.hpp"
#include "core/base/smoothing.hpp"
#include "core/base/statistics.hpp"

namespace myofield {
namespace {

/// The pixels within `reach` of `centre` along each axis.
Region squareAround(PixelIndex centre, int reach, ImageView<const float> image) {
    const int left = std::max(centre.x - reach, 0);
    const int top = std::max(centre.y - reach, 0);
    return {left, top, std::min(centre.x + reach + 1, image.columns) - left,
            std::min(centre.y + reach + 1, image.rows) - top};
}

/// One pixel's standard deviation, from the median difference between neighbours.
double noiseIn(const Image<float>& part) {
    std::vector<float> differences;
    for (int y = 0; y < part.rows(); ++y) {
        for (int x = 1; x < part.columns(); ++x) {
            differences.push_back(std::abs(part(x, y) - part(x - 1, y)));
        }
    }
    constexpr double medianOfUnitNoise = 0.954;
    return median(differences) / medianOfUnitNoise;
}

/// The noise on the quietest side of `centre`, since edges on the others would pass for noise.
double noiseBeside(PixelIndex centre, ImageView<const float> image) {
    constexpr int reach = 5;
    double least = HUGE_VAL;
    for (const int dy : {-reach, reach}) {
        for (const int dx : {-reach, reach}) {
            const PixelIndex middle{std::clamp(centre.x + dx, 0, image.columns - 1),
                                    std::clamp(centre.y + dy, 0, image.rows - 1)};
            least = std::min(least, noiseIn(crop(image, squareAround(middle, reach, image))));
        }
    }
    return least;
}

/// The pixels of those straight paths from `centre` to the image's border that stay under `limit`.
/// Inside the body there is seldom one.
std::vector<float> darkPathsToBorder(ImageView<const float> image, PixelIndex centre,
                                     double limit) {
    const Image<float> smooth = gaussianBlur(image, 1, 1);
    std::vector<float> values;
    for (const PixelIndex step :
         {PixelIndex{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}) {
        const std::size_t before = values.size();
        values.push_back(image(centre.x, centre.y));
        for (int x = centre.x + step.x, y = centre.y + step.y; image.contains(x, y);
             x += step.x, y += step.y) {
            if (smooth(x, y) > limit) {
                values.resize(before);
                break;
            }
            values.push_back(image(x, y));
        }
    }
    return values;
}

/// Tells air from tissue in one phase of a stack.
class AirTest {
public:
    AirTest(const SegmentationRequest& request, Sought sought)
        : pixels_(request.stack->pixels), phase_(request.phase), sought_(sought) {
        constexpr std::size_t enough = 2000;
        const std::size_t voxels = pixels_.extent().onePhase().size();
        const float* first = pixels_.frame(0, phase_).data;
        std::vector<float> sample;
        for (std::size_t i = 0; i < voxels; i += (voxels / enough) | 1) sample.push_back(first[i]);
        // Some scanners add a small offset. An image whose darkest part is brighter holds no air.
        const double brightest = quantile(sample, 0.99);
        const double floor = quantile(sample, 0.01);
        darkest_ = floor < 0.09 * brightest ? floor : std::min(floor, 0.0);
        range_ = brightest - darkest_;
    }

    /// Whether the `values` of some pixels around `centre` are those of air.
    bool holds(int slice, PixelIndex centre, const std::vector<float>& values) const {
        const ImageView<const float> image = pixels_.frame(slice, phase_);
        // Noise alone has a mean of 1.9 deviations in a magnitude image, and a quarter of it lies
        // above 2.5. Muscle far from the coil still has a tenth of the range.
        const double noise = noiseBeside(centre, image);
        const double limit = darkest_ + std::clamp(4.2 * noise, 0.07 * range_, 0.25 * range_);
        if (quantile(values, 0.75) > limit) return false;
        if (sought_ == Sought::Blood) return true;

        const std::vector<float> around = darkPathsToBorder(image, centre, limit);
        if (around.empty()) return false;
        // A dark heart wall may join the air by way of the lung. It lies beside bright blood, and
        // is brighter than most of that air.
        const double beside = quantile(crop(image, squareAround(centre, 6, image)), 0.9);
        if (beside < limit + 0.1 * range_) return true;
        return median(values) <= quantile(around, 0.8);
    }

    bool holdsSeed(int slice, ImagePoint seed) const {
        // A click for blood may land on a papillary muscle, so the pixels beside it count too.
        const ImageView<const float> image = pixels_.frame(slice, phase_);
        const PixelIndex centre = nearestPixel(seed);
        const Image<float> near =
            crop(image, squareAround(centre, sought_ == Sought::Blood ? 4 : 1, image));
        return holds(slice, centre, {near.begin(), near.end()});
    }

    bool holdsOutline(int slice, const Mask& drawn) const {
        const ImageView<const float> image = pixels_.frame(slice, phase_);
        std::vector<float> values;
        std::vector<PixelIndex> places;
        for (int y = 0; y < drawn.rows(); ++y) {
            for (int x = 0; x < drawn.columns(); ++x) {
                if (drawn(x, y) == 0) continue;
                values.push_back(image(x, y));
                places.push_back({x, y});
            }
        }
        // A wide outline may hold much air around a small object.
        const auto brightest = static_cast<float>(quantile(values, 0.95));
        return holds(slice, places[places.size() / 2], {brightest});
    }

private:
    const Volume<float>& pixels_;
    int phase_;
    Sought sought_;
    double darkest_ = 0;
    double range_ = 0;
};

}  // namespace

SegmentationResult solveOutsideAir(
    const SegmentationRequest& request, Sought sought,
    const std::function<SegmentationResult(const SegmentationRequest&)>& solve) {
    const AirTest air(request, sought);
    const Extent extent = request.stack->pixels.extent();
    std::vector<std::string> faults;
    std::optional<SegmentationRequest> rest;
    const auto leaveOut = [&](const std::string& what, const auto& isDropped) {
        faults.push_back(what + " lies in air, where the image has no signal");
        if (!rest) rest = request;
        std::erase_if(rest->marks, isDropped);
    };
    for (const Mark& mark : request.marks) {
        if (mark.kind != Mark::Kind::Seed || mark.phase != request.phase) continue;
        if (mark.points.empty() || !air.holdsSeed(mark.slice, mark.points.front())) continue;
        const ImagePoint seed = mark.points.front();
        leaveOut(concat("the seed at ", nearestPixel(seed).x, ",", nearestPixel(seed).y, " in ",
                        sliceName(mark.slice, extent)),
                 [&](const Mark& other) { return other == mark; });
    }
    for (const int slice : seededSlices(request)) {
        const auto isOutline = [slice](const Mark& mark) {
            return mark.kind == Mark::Kind::Outline && mark.slice == slice;
        };
        const bool given = !request.start.empty() && !request.proposed;
        if (!given && std::ranges::none_of(request.marks, isOutline)) continue;
        const Mask drawn = hintsFor(request, slice).start;
        if (drawn.empty() || !air.holdsOutline(slice, drawn)) continue;
        leaveOut("the outline in " + sliceName(slice, extent), isOutline);
        if (!rest->start.empty()) std::ranges::fill(rest->start.frame(slice), 0);
    }
    if (!rest) return solve(request);
    if (seededSlices(*rest).empty()) fail(faults.front(), ": start inside the structure");
    SegmentationResult result = solve(*rest);
    for (const std::string& fault : faults) {
        result.summary.warnings.push_back(fault + ", and was left out");
    }
    return result;
}

}  // namespace myofield
