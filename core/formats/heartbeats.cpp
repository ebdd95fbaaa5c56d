#include "core/formats/heartbeats.hpp"

#include "core/base/statistics.hpp"
#include "core/base/text.hpp"

namespace myofield {
namespace {

using Thumbnail = std::vector<float>;

/// The middle half of a frame, where the heart is, as at most 32 x 32 means of blocks. The means
/// take most of the noise out of a comparison.
Thumbnail thumbnailOf(ImageView<const float> frame) {
    constexpr int side = 32;
    const int width = (frame.columns + 1) / 2;
    const int height = (frame.rows + 1) / 2;
    const int block = (std::max(width, height) + side - 1) / side;
    const int columns = (width + block - 1) / block;
    Thumbnail sums(static_cast<std::size_t>(columns) * ((height + block - 1) / block));
    for (int y = 0; y < height; ++y) {
        const float* pixel = &frame(frame.columns / 4, frame.rows / 4 + y);
        float* sum = &sums[static_cast<std::size_t>(y / block) * columns];
        for (int x = 0; x < width; ++sum) {
            for (const int end = std::min(x + block, width); x < end; ++x) *sum += pixel[x];
        }
    }
    return sums;
}

double squaredDifference(const Thumbnail& a, const Thumbnail& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
        sum += static_cast<double>(a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

std::vector<Thumbnail> thumbnailsThroughTime(const Volume<float>& pixels, int slice, int phases) {
    std::vector<Thumbnail> frames;
    frames.reserve(phases);
    for (int phase = 0; phase < phases; ++phase) {
        frames.push_back(thumbnailOf(pixels.frame(slice, phase)));
    }
    return frames;
}

/// For each lag, how much frames that far apart differ, in the two middle slices.
std::vector<double> differenceByLag(const Volume<float>& pixels) {
    constexpr int mostFrames = 200;  // several beats at any frame rate; the cost is quadratic
    constexpr int fewestPairs = 2;
    const int phases = std::min(pixels.phases(), mostFrames);
    std::vector<double> differences(phases - fewestPairs + 1);
    for (int slice = std::max(pixels.slices() / 2 - 1, 0); slice <= pixels.slices() / 2; ++slice) {
        const std::vector<Thumbnail> frames = thumbnailsThroughTime(pixels, slice, phases);
        for (int lag = 1; lag < std::ssize(differences); ++lag) {
            for (int phase = lag; phase < phases; ++phase) {
                differences[lag] +=
                    squaredDifference(frames[phase], frames[phase - lag]) / (phases - lag);
            }
        }
    }
    return differences;
}

}  // namespace

std::optional<int> framesPerBeat(const Volume<float>& pixels) {
    constexpr int shortestBeat = 6;
    constexpr double fewestBeats = 1.4;  // a gated cine may run a little into the next beat
    if (pixels.phases() < fewestBeats * shortestBeat) return std::nullopt;
    // The difference climbs for half a beat, falls back after a whole one, and climbs again.
    const std::vector<double> differences = differenceByLag(pixels);
    const double noise = differences[1];
    double peak = noise;
    for (int lag = 2; lag + 1 < std::ssize(differences) && fewestBeats * lag <= pixels.phases();
         ++lag) {
        const double here = differences[lag];
        peak = std::max(peak, here);
        const double swing = peak - noise;
        if (lag < shortestBeat || swing <= noise / 2 || here > noise + 0.4 * swing) continue;
        const auto later = differences.begin() + lag;
        const auto end = later + std::min<std::ptrdiff_t>(lag / 2 + 1, differences.end() - later);
        const auto [lowest, highest] = std::minmax_element(later, end);
        if (lowest == later && *highest > here + 0.4 * swing) return lag;
    }
    return std::nullopt;
}

bool slicesInStep(const Volume<float>& pixels, int frames) {
    // Each slice's distance from its first frame, through the beat. It peaks at end-systole.
    std::vector<std::vector<double>> curves(pixels.slices());
    std::vector<double> total(frames);
    for (int slice = 0; slice < pixels.slices(); ++slice) {
        const std::vector<Thumbnail> beat = thumbnailsThroughTime(pixels, slice, frames);
        for (int phase = 0; phase < frames; ++phase) {
            curves[slice].push_back(squaredDifference(beat[phase], beat[0]));
            total[phase] += curves[slice].back();
        }
    }
    const auto peakOf = [](const std::vector<double>& curve) {
        return std::ranges::max_element(curve) - curve.begin();
    };
    // Slices count by how much they move, since those beyond the heart have no clear peak.
    double all = 0;
    double inStep = 0;
    for (const std::vector<double>& curve : curves) {
        const double motion = std::ranges::max(curve);
        all += motion;
        const auto offset = static_cast<double>(std::abs(peakOf(curve) - peakOf(total)));
        if (offset <= std::max(1.0, 0.12 * frames)) inStep += motion;
    }
    return inStep >= 0.85 * all;
}

Stack firstBeat(const Stack& stack, int frames) {
    Stack beat = stack;
    Extent extent = stack.pixels.extent();
    extent.phases = frames;
    beat.pixels = Volume<float>(extent);
    std::copy_n(stack.pixels.data(), extent.size(), beat.pixels.data());
    if (!beat.phaseTimesMs.empty()) beat.phaseTimesMs.resize(frames);
    if (!beat.sources.empty())
        beat.sources.resize(static_cast<std::size_t>(frames) * extent.slices);
    beat.warnings.push_back(concat("The ", stack.pixels.phases(),
                                   " frames run through several heartbeats; the first beat, of ",
                                   frames, " frames, is used."));
    return beat;
}

bool slicesAreTime(const Volume<float>& pixels) {
    constexpr int fewestPhases = 8;
    if (pixels.slices() < fewestPhases) return false;
    const int phase = pixels.phases() / 2;
    const Thumbnail first = thumbnailOf(pixels.frame(0, phase));
    const double contrast =
        squaredDifference(first, Thumbnail(first.size(), static_cast<float>(mean(first))));
    double farthest = 0;
    double last = 0;
    for (int slice = 1; slice < pixels.slices(); ++slice) {
        last = squaredDifference(first, thumbnailOf(pixels.frame(slice, phase)));
        farthest = std::max(farthest, last);
    }
    // Along a real stack the anatomy changes by more than the first slice's own contrast, and the
    // last slice stays unlike the first. Through a heartbeat it hardly changes, or it returns.
    const bool hardlyChanges = farthest > 0 && farthest < 0.3 * contrast;
    return hardlyChanges || (farthest < 2 * contrast && last < 0.4 * farthest);
}

}  // namespace myofield
