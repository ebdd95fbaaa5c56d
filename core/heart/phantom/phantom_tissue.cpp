#include "core/heart/phantom/phantom_tissue.hpp"

#include "core/base/vectorised.hpp"

namespace myofield::study {
namespace {

constexpr double muscleSignal = 98;
constexpr double fatSignal = 380;

/// Paints tissues over one another at one point. Each shape is given by the point's depth within
/// it, in millimetres.
class TissueBrush {
public:
    TissueBrush(double x, double y, double level, double edgeMm)
        : x_(x), y_(y), layer_(std::llround(1000 * level)), edgeMm_(edgeMm) {}

    /// `grain` is the texture's share of the signal, and `grainMm` its size.
    void paint(double depth, double signal, double grain = 0, double grainMm = 5) {
        const double t = std::min(depth / edgeMm_ + 0.5, 1.0);
        if (t <= 0) return;
        if (grain > 0) signal *= 1 + grain * texture(grainMm);
        signal_ += t * t * (3 - 2 * t) * (signal - signal_);
    }

    double disc(double x, double y, double radius) const {
        return radius - std::sqrt((x_ - x) * (x_ - x) + (y_ - y) * (y_ - y));
    }

    /// Its first axis climbs by `slope`.
    double oval(double x, double y, double first, double second, double slope = 0) const {
        const double norm = std::sqrt(1 + slope * slope);
        const double u = (x_ - x + slope * (y_ - y)) / (norm * first);
        const double v = (y_ - y - slope * (x_ - x)) / (norm * second);
        const double size = std::sqrt(u * u + v * v) + 1e-9;
        const double steepness = std::sqrt(u * u / (first * first) + v * v / (second * second));
        return (1 - size) * size / (steepness + 1e-9);
    }

    /// Smooth, from -1 to 1, and different in every slice.
    double texture(double cellMm) const {
        const double u = (0.8 * x_ + 0.6 * y_) / cellMm + 4096;
        const double v = (0.8 * y_ - 0.6 * x_) / cellMm + 4096;
        const auto column = static_cast<std::int64_t>(u);
        const auto row = static_cast<std::int64_t>(v);
        const auto corner = [&](int right, int down) {
            const auto key = (layer_ * 8192 + row + down) * 8192 + column + right;
            return static_cast<double>(scrambled(key) & 0xffff) / 32768 - 1;
        };
        const auto mix = [](double a, double b, double t) {
            return a + t * t * (3 - 2 * t) * (b - a);
        };
        const double across = u - static_cast<double>(column);
        return mix(mix(corner(0, 0), corner(1, 0), across), mix(corner(0, 1), corner(1, 1), across),
                   v - static_cast<double>(row));
    }

    double signal() const { return signal_; }

private:
    double x_;
    double y_;
    std::int64_t layer_;
    double edgeMm_;
    double signal_ = 0;
};

void paintChest(TissueBrush& brush, double level) {
    const double body = brush.oval(16, 80, 148 - 16 * level, 222 - 26 * level, -0.06);
    const double rough = 1.5 * brush.texture(22);
    const double inner = body - 30;
    if (inner < 3) {
        brush.paint(body, fatSignal, 0.14, 7);
        brush.paint(body - 10 + rough, 80, 0.35, 6);
        brush.paint(std::min(4.5 - std::abs(body - 22), 9 * brush.texture(17) - 2), 190, 0.2);
        brush.paint(body - 27 + 0.4 * rough, 230, 0.3, 9);
    }
    if (inner < -3) return;
    const double vessels = std::max(0.0, brush.texture(4.5) - 0.6);
    brush.paint(inner, 12 + 330 * vessels * (1.1 - level));

    // Fat joins the heart to the chest wall and the diaphragm.
    brush.paint(std::min(inner, brush.oval(-62, 34 - 10 * level, 58, 36, 0.5) + rough), 215, 0.3,
                8);

    const auto organ = [&](double depth) { return std::min(inner - 2, depth + rough); };
    const double belly = std::min(inner, brush.oval(0, 232 - 22 * level, 210, 190, 0.1) + rough);
    brush.paint(belly, 70);
    brush.paint(std::min(inner, belly - 3), 300, 0.3, 11);
    const double liver = std::min(belly - 3, organ(brush.oval(-58, 92, 88 - 14 * level, 76, 0.2)));
    brush.paint(liver, 125, 0.14, 7);
    brush.paint(std::min(liver - 8, 12 * brush.texture(8) - 9.5), 290);
    brush.paint(organ(brush.oval(104, 112, 22, 42, 0.3)), 175, 0.1);
    const double stomach = organ(brush.oval(50, 86 - 10 * level, 31, 23, 0.5));
    brush.paint(stomach, 105, 0.15);
    brush.paint(stomach - 5, 250, 0.35, 8);
    for (const double bowel :
         {brush.oval(12, 158, 26, 14, -0.6), brush.oval(66, 150, 20, 13, 0.8)}) {
        brush.paint(organ(bowel), 110, 0.6, 6);
    }
    const double aorta = brush.oval(88 + 10 * level, -2, 11, 14) - 22 * std::max(0.0, level - 0.2);
    brush.paint(aorta + 2, muscleSignal);
    brush.paint(aorta, 0.9 * bloodSignal, 0.08);
}

void paintAtria(TissueBrush& brush) {
    brush.paint(brush.oval(-20, -6, 62, 48, 0.1), 270, 0.25, 8);
    for (const double chamber : {brush.oval(-48, 14, 25, 22, 0.6), brush.oval(13, 10, 28, 18, -0.5),
                                 brush.oval(-30, -36, 20, 10, -0.5), brush.disc(-14, -11, 12.5)}) {
        brush.paint(chamber + 2.2, 1.3 * muscleSignal);
        brush.paint(chamber, 0.85 * bloodSignal, 0.16, 11);
    }
}

void paintVentricles(TissueBrush& brush, const PhantomSlice& slice, Polar at) {
    const double width = slice.rvWidthMm(at.angle);
    // Depth along a ray exceeds the true depth where the RV's wall runs at a slant to it.
    const double slant = (slice.rvWidthMm(at.angle + 0.04) - slice.rvWidthMm(at.angle - 0.04)) /
                         (0.08 * std::max(at.radius, 1.0));
    const double rv = (slice.outerMm + width - at.radius) / std::sqrt(1 + slant * slant);
    const double rvWall = rv + PhantomSlice::rvWallMm * std::min(1.0, width / 3);
    const double fatMm = 1.2 + 2.2 * std::cos(2 * at.angle - 2.3) + 2 * slice.level;
    brush.paint(rvWall + fatMm + 1.5, 60);
    brush.paint(rvWall + fatMm, 0.8 * fatSignal, 0.2, 6);
    brush.paint(rvWall, 1.15 * muscleSignal, 0.15);
    if (width > 0) brush.paint(rv, 0.9 * bloodSignal, 0.09, 8);
    brush.paint(slice.outerMm - at.radius, muscleSignal, 0.3, 4.5);
    brush.paint(slice.innerMm - at.radius, bloodSignal, 0.07, 10);

    const double along = (slice.level - 0.52) / 0.3;
    if (std::abs(along) >= 1) return;
    const double papillaryMm = 4.8 * std::sqrt(1 - along * along);
    const double ring = slice.innerMm - papillaryMm - 1.6 + 1.8 * along;
    for (const double angle : {-0.55, 1.25}) {
        brush.paint(brush.disc(ring * std::cos(angle), ring * std::sin(angle), papillaryMm),
                    1.15 * muscleSignal, 0.15);
    }
}

}  // namespace

double tissueSignal(const PhantomSlice& slice, double x, double y, double edgeMm) {
    TissueBrush brush(x, y, slice.level, edgeMm);
    paintChest(brush, std::clamp(slice.level, 0.0, 1.0));
    if (brush.disc(0, 0, 90) < 0) return brush.signal();
    if (slice.kind == PhantomSlice::Kind::Atria) {
        paintAtria(brush);
    } else if (slice.kind == PhantomSlice::Kind::BeyondApex) {
        brush.paint(brush.oval(-6, 6, 30, 22, -0.4), 230, 0.3, 7);
    } else {
        paintVentricles(brush, slice, {std::sqrt(x * x + y * y), std::atan2(y, x)});
    }
    return brush.signal();
}

float coilGain(float x, float y, double shading) {
    // The coil lies on the chest, in front of the RV.
    const double depthMm = std::hypot(x + 130, y + 70);
    return static_cast<float>(std::exp(shading * (148 - depthMm) / 110));
}

// A sum of four random bytes stands in for each Gaussian.
void shadeAndAddNoise(ImageView<float> frame, const Image<float>& gain, float sigma,
                      std::uint64_t key) {
    const auto gaussian = [sigma](std::uint32_t bits) {
        const std::uint32_t pairs = (bits & 0x00ff00ff) + (bits >> 8 & 0x00ff00ff);
        const auto sum = static_cast<int>((pairs & 0xffff) + (pairs >> 16));
        return static_cast<float>(sum - 510) * (sigma / 147.8F);
    };
    vectorised([&] {
        for (std::size_t i = 0; i < frame.size(); ++i) {
            const std::uint64_t bits = scrambled(key + i);
            const float real = frame.data[i] * gain[i] + gaussian(bits);
            const float imaginary = gaussian(bits >> 32);
            frame.data[i] = std::rint(std::sqrt(real * real + imaginary * imaginary));
        }
    });
}

}  // namespace myofield::study
