#include "core/methods/shape/calmed.hpp"

#include "core/base/smoothing.hpp"
#include "core/base/statistics.hpp"

namespace myofield::shape {
namespace {

/// `measure(x, y)` at about ten thousand pixels, evenly spread.
template <class Measure>
std::vector<float> survey(const Image<float>& image, Measure measure) {
    const int stride = 1 + static_cast<int>(std::sqrt(static_cast<double>(image.size())) / 100);
    std::vector<float> values;
    for (int y = 0; y < image.rows(); y += stride) {
        for (int x = 0; x < image.columns(); x += stride) values.push_back(measure(x, y));
    }
    return values;
}

/// How far a pixel lies beyond all four neighbours. Salt and pepper escapes a median, but not this.
float squaredSpike(ImageView<const float> image, int x, int y) {
    const auto [low, high] = std::minmax({image.clamped(x - 1, y), image.clamped(x + 1, y),
                                          image.clamped(x, y - 1), image.clamped(x, y + 1)});
    const float spike = image(x, y) - std::clamp(image(x, y), low, high);
    return spike * spike;
}

}  // namespace

CalmedSlice::CalmedSlice(ImageView<const float> image, Spacing spacing)
    : image_(image), spacing_(spacing) {
    measureRange();
    // The median step between neighbours is about one sigma of white noise, and a Gaussian of
    // width w divides that by 2 sqrt(pi) w.
    const double step = median(survey(
        image_, [&](int x, int y) { return std::abs(image(x, y) - image.clamped(x + 1, y)); }));
    const double noise = std::max(
        step,
        std::sqrt(mean(survey(image_, [&](int x, int y) { return squaredSpike(image, x, y); }))));
    constexpr double damping = 3.545;
    const double allowed = 0.025 * (brightest_ - darkest_);
    const double width = allowed > 0 ? std::min(noise / (damping * allowed), 4.0) : 0;
    noise_ = static_cast<float>(noise / std::max(1.0, damping * width));
    if (width > 0.4) {
        image_ = gaussianBlur(image, width, width);
        measureRange();
    }
    twoToned_ = shareOfThirdTones() < 0.01;
}

void CalmedSlice::measureRange() {
    const std::vector<float> values = survey(image_, [&](int x, int y) { return image_(x, y); });
    darkest_ = static_cast<float>(quantile(values, 0.005));
    brightest_ = static_cast<float>(quantile(values, 0.995));
}

Relief CalmedSlice::relief(float sign) const {
    return {image_, spacing_, sign, sign > 0 ? darkest_ : -brightest_};
}

bool CalmedSlice::standsOut(double contrast) const {
    return contrast > std::max(4 * noise_, 0.03F * (brightest_ - darkest_));
}

double CalmedSlice::shareOfThirdTones() const {
    // A third tone fills areas, whereas an edge between two only fills lines.
    const float margin = 0.1F * (brightest_ - darkest_) + 4 * noise_;
    const auto between = [&](int x, int y) {
        const float value = image_.view().clamped(x, y);
        return value > darkest_ + margin && value < brightest_ - margin;
    };
    return mean(survey(image_, [&](int x, int y) {
        return between(x - 3, y) && between(x + 3, y) && between(x, y - 3) && between(x, y + 3);
    }));
}

}  // namespace myofield::shape
