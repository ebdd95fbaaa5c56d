#include <array>
#include <cstring>

#include "core/methods/filters/cpu/cpu_kernels.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace myofield::filters {
namespace {

template <class T>
void countSamples(const T* samples, std::size_t size, const Binning& binning, unsigned* counts) {
    for (std::size_t i = 0; i < size; ++i) ++counts[binning.bin(samples[i])];
}

/// Neighbours are often equal, so each of eight has its own table, and no count waits for another.
void countSamples(const std::uint8_t* samples, std::size_t size, const Binning& /*binning*/,
                  unsigned* counts) {
    constexpr int ways = 8;
    constexpr int padding = 16;  // keeps equal values from looking like the same address
    std::array<std::array<unsigned, 256 + padding>, ways> tables{};
    std::size_t i = 0;
    for (; i + ways <= size; i += ways) {
        std::uint64_t word = 0;
        std::memcpy(&word, samples + i, sizeof word);
        for (int way = 0; way < ways; ++way) ++tables[way][(word >> (8 * way)) & 255U];
    }
    for (; i < size; ++i) ++counts[samples[i]];
    for (const auto& table : tables) {
        for (int bin = 0; bin < 256; ++bin) counts[bin] += table[bin];
    }
}

#ifdef __x86_64__
/// A byte shuffle looks up 32 values at once in a sixteenth of the table, and gives zero where the
/// index has its top bit set. Returns how many samples it did.
__attribute__((target("avx2"))) int lookUpWithAvx2(const std::uint8_t* in, std::uint8_t* out,
                                                   int count, const std::uint8_t* table) {
    // Within each half of the table, a sixteenth is stored as its XOR with the one before. A value
    // meets all the sixteenths up to its own, and the others cancel.
    __m256i parts[16];
    const auto* sixteenths = reinterpret_cast<const __m128i*>(table);
    for (int k = 0; k < 16; ++k) {
        const __m128i before =
            k % 8 == 0 ? _mm_setzero_si128() : _mm_loadu_si128(sixteenths + k - 1);
        parts[k] =
            _mm256_broadcastsi128_si256(_mm_xor_si128(_mm_loadu_si128(sixteenths + k), before));
    }
    int i = 0;
    for (; i + 32 <= count; i += 32) {
        const __m256i values = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in + i));
        __m256i index = _mm256_and_si256(values, _mm256_set1_epi8(127));
        __m256i lower = _mm256_setzero_si256();
        __m256i upper = lower;
        for (int k = 0; k < 8; ++k) {
            lower = _mm256_xor_si256(lower, _mm256_shuffle_epi8(parts[k], index));
            upper = _mm256_xor_si256(upper, _mm256_shuffle_epi8(parts[k + 8], index));
            index = _mm256_sub_epi8(index, _mm256_set1_epi8(16));
        }
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + i),
                            _mm256_blendv_epi8(lower, upper, values));
    }
    return i;
}
#endif

template <class T>
void lookUp(const T* in, T* out, int count, const T* table, Binning binning) {
    int done = 0;
#ifdef __x86_64__
    if constexpr (sizeof(T) == 1) {
        if (__builtin_cpu_supports("avx2")) done = lookUpWithAvx2(in, out, count, table);
    }
#endif
    for (int i = done; i < count; ++i) {
        out[i] = table[std::is_integral_v<T> ? static_cast<int>(in[i]) : binning.bin(in[i])];
    }
}

template <class T>
std::vector<T> equalisingTable(const std::vector<unsigned>& counts, const Binning& binning,
                               unsigned total) {
    const unsigned darkest =
        *std::find_if(counts.begin(), counts.end(), [](unsigned n) { return n > 0; });
    std::vector<T> table(binning.bins);
    unsigned upToBin = 0;
    for (int bin = 0; bin < binning.bins; ++bin) {
        upToBin += counts[bin];
        table[bin] = equalisedLevel<T>(binning, bin, upToBin, darkest, total);
    }
    return table;
}

void makeCurve(const AdaptiveEqualisation& plan, std::span<const int> counts, float* curve) {
    int excess = 0;
    for (const int count : counts) excess += plan.excessOf(count);
    int sum = 0;
    curve[0] = 0;
    for (int bin = 0; bin < AdaptiveEqualisation::bins; ++bin) {
        sum += plan.clipped(counts[bin], bin, excess);
        curve[bin + 1] = plan.shareOfTile(sum);
    }
}

/// Goes by stretches of columns that lie between the same two tiles.
template <class T>
void blendTileRows(ImageView<const T> in, ImageView<T> out, int top, int bottom,
                   const float* curves, AdaptiveEqualisation plan) {
    constexpr int curveSize = AdaptiveEqualisation::curveSize;
    std::vector<float> shareOfColumn(in.columns);
    float* shares = shareOfColumn.data();
    for (int start = 0, end = 0; start < in.columns; start = end) {
        const auto across = plan.between(start, plan.tileColumns);
        for (; end < in.columns && plan.between(end, plan.tileColumns).first == across.first;
             ++end) {
            shares[end] = plan.between(end, plan.tileColumns).share;
        }
        for (int y = top; y < bottom; ++y) {
            const auto down = plan.between(y, plan.tileRows);
            const T* from = in.row(y);
            T* to = out.row(y);
            if (end - start < curveSize / 2) {
#pragma omp simd
                for (int x = start; x < end; ++x)
                    to[x] = plan(curves, {across.first, across.second, shares[x]}, down, from[x]);
                continue;
            }
            // A long stretch pays for blending whole curves first, which halves its look-ups.
            float sides[2][curveSize];
            for (const int side : {0, 1}) {
                const int tileX = side == 0 ? across.first : across.second;
                const float* upper = plan.curve(curves, tileX, down.first);
                const float* lower = plan.curve(curves, tileX, down.second);
                for (int i = 0; i < curveSize; ++i)
                    sides[side][i] = AdaptiveEqualisation::blend(upper[i], lower[i], down.share);
            }
#pragma omp simd
            for (int x = start; x < end; ++x) {
                to[x] = plan.level<T>(AdaptiveEqualisation::blend(
                    plan.onCurve(sides[0], from[x]), plan.onCurve(sides[1], from[x]), shares[x]));
            }
        }
    }
}

}  // namespace

void CpuKernels::equalise(Planes in, Planes out, const Binning& binning) {
    const std::size_t size = in.size();
    // Small tables are cheap enough to hand out several to a thread, which evens out the load.
    const int parts = std::min(runCount(size), threads_ * (in.type == SampleType::UInt8 ? 4 : 1));
    std::vector<unsigned> counts(binning.bins);
    withSample(in.type, [&]<class T>(T) {
        parallelFor(parts, threads_, [&](int part) {
            std::vector<unsigned> own(binning.bins);
            const std::size_t first = size * part / parts;
            countSamples(in.samples<T>() + first, size * (part + 1) / parts - first, binning,
                         own.data());
#pragma omp critical(myofield_histogram)
            for (int bin = 0; bin < binning.bins; ++bin) counts[bin] += own[bin];
        });
        const std::vector<T> table =
            equalisingTable<T>(counts, binning, static_cast<unsigned>(size));
        forEachRun(size, [&](std::size_t first, int count) {
            lookUp(in.samples<T>() + first, out.samples<T>() + first, count, table.data(), binning);
        });
    });
}

void CpuKernels::equaliseTiles(Planes in, Planes out, const AdaptiveEqualisation& equalisation) {
    constexpr std::size_t curveSize = AdaptiveEqualisation::curveSize;
    const int tiles = equalisation.tilesPerPlane();
    std::vector<float> curves(curveSize * tiles * in.count);
    withSample(in.type, [&]<class T>(T) {
        parallelFor(tiles * in.count, threads_, [&](int index) {
            const AdaptiveEqualisation plan = equalisation;
            const ImageView<const T> image = in.plane<const T>(index / tiles);
            const int tile = index % tiles;
            std::array<int, AdaptiveEqualisation::bins> counts{};
            for (int y = 0; y < plan.tileRows; ++y) {
                plan.countRow(image, tile, 0, y, 1, [&](int bin) { ++counts[bin]; });
            }
            makeCurve(plan, counts, &curves[curveSize * index]);
        });
        forEachBand(in, [&](Band band) {
            vectorised([&] {
                blendTileRows(in.plane<const T>(band.plane), out.plane<T>(band.plane), band.top,
                              band.bottom, &curves[curveSize * tiles * band.plane], equalisation);
            });
        });
    });
}

}  // namespace myofield::filters
