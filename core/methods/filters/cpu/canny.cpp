#include <array>
#include <atomic>
#include <cstring>

#include "core/methods/filters/cpu/cpu_kernels.hpp"

namespace myofield::filters {
namespace {

static_assert(std::endian::native == std::endian::little, "eight marks are read as one word");

using LineWord = std::uint64_t;
constexpr int linePixels = 64;
constexpr std::uint64_t lowBitOfBytes = 0x0101010101010101;

/// A bit for each pixel, with empty words around each plane.
class LineBits {
public:
    explicit LineBits(Planes shape)
        : words_(piecesOf(shape.columns, linePixels)),
          stride_(words_ + 1),
          rows_(shape.rows + 1),
          ridges_(rowStart(shape.count, 0) + 1),
          lines_(ridges_.size()) {}

    int words() const { return words_; }
    std::ptrdiff_t rowStart(int plane, int y) const {
        return (plane * rows_ + y + 1) * stride_ + 1;
    }
    LineWord lines(std::ptrdiff_t word) const { return lines_[word]; }

    /// Bit 0 of each of 64 marks says that a line may go on there, and bit 1 that one starts.
    void set(std::ptrdiff_t word, const std::uint8_t* marks) {
        LineWord ridges = 0;
        LineWord starts = 0;
        for (int i = 0; i < linePixels; i += 8) {
            std::uint64_t eight = 0;
            std::memcpy(&eight, marks + i, sizeof eight);
            constexpr std::uint64_t toTopByte = 0x0102040810204080;
            ridges |= (eight & lowBitOfBytes) * toTopByte >> 56 << i;
            starts |= (eight >> 1 & lowBitOfBytes) * toTopByte >> 56 << i;
        }
        ridges_[word] = ridges;
        lines_[word] = starts;
    }

    /// Follows the lines in a word to their ends. Threads may do so at once: whichever adds a bit
    /// visits its neighbours.
    void follow(std::ptrdiff_t start, std::vector<std::ptrdiff_t>& pending) {
        pending.assign(1, start);
        while (!pending.empty()) {
            const std::ptrdiff_t centre = pending.back();
            pending.pop_back();
            const LineWord own = std::atomic_ref(lines_[centre]).load(std::memory_order_relaxed);
            if (own == 0) continue;
            const std::array reached{Canny::widened<LineWord>(0, 0, own),
                                     Canny::widened<LineWord>(0, own, 0),
                                     Canny::widened<LineWord>(own, 0, 0)};
            for (const std::ptrdiff_t row : {centre - stride_, centre, centre + stride_}) {
                for (int i = 0; i < 3; ++i) {
                    if (extend(row + i - 1, reached[i])) pending.push_back(row + i - 1);
                }
            }
        }
    }

private:
    bool extend(std::ptrdiff_t word, LineWord reached) {
        const std::atomic_ref lines(lines_[word]);
        const LineWord open = ridges_[word] & ~lines.load(std::memory_order_relaxed);
        LineWord taken = reached & open;
        if (taken == 0) return false;
        for (LineWord before = 0; before != taken;) {
            before = taken;
            taken = Canny::widened<LineWord>(0, taken, 0) & open;
        }
        lines.fetch_or(taken, std::memory_order_relaxed);
        return true;
    }

    int words_;
    std::ptrdiff_t stride_;
    std::ptrdiff_t rows_;
    std::vector<LineWord> ridges_;
    std::vector<LineWord> lines_;
};

/// The gradient along one row. Its squared magnitude is 0 around the image.
struct GradientRow {
    explicit GradientRow(int columns) : bordered(columns + 2), directions(columns) {}

    const float* squares() const { return bordered.data() + 1; }

    void measure(ImageView<const float> image, int y) {
        if (!image.contains(0, y)) return std::fill(bordered.begin(), bordered.end(), 0.0F);
        const float* above = image.row(mirrored(y - 1, image.rows));
        const float* row = image.row(y);
        const float* below = image.row(mirrored(y + 1, image.rows));
        const auto keep = [square = bordered.data() + 1, direction = directions.data()](
                              int x, Gradient gradient) {
            square[x] = gradient.squared();
            direction[x] = Canny::directionOf(gradient);
        };
        const int last = image.columns - 1;
#pragma omp simd
        for (int x = 1; x < last; ++x) keep(x, sobel(above, row, below, x - 1, x, x + 1));
        for (const int x : {0, last}) keep(x, sobelAt(image, x, y));
    }

    std::vector<float> bordered;
    std::vector<int> directions;
};

void markRidges(const std::array<GradientRow, 3>& rows, Canny canny, std::uint8_t* marks) {
    const float* above = rows[0].squares();
    const float* row = rows[1].squares();
    const float* below = rows[2].squares();
    const int* directions = rows[1].directions.data();
    const auto columns = static_cast<int>(rows[1].directions.size());
#pragma omp simd
    for (int x = 0; x < columns; ++x) {
        const float ridge = Canny::ridge(above + x, row + x, below + x, directions[x]);
        marks[x] = static_cast<std::uint8_t>((canny.continuesLine(ridge) ? 1 : 0) |
                                             (canny.startsLine(ridge) ? 2 : 0));
    }
}

/// 255 for each of 64 bits that is set.
void drawLines(LineWord lines, std::uint8_t* pixels) {
    for (int i = 0; i < linePixels; i += 8) {
        const std::uint64_t picked = (lines >> i & 0xFF) * lowBitOfBytes & 0x8040201008040201;
        const std::uint64_t eight = ((picked + 0x7F * lowBitOfBytes) >> 7 & lowBitOfBytes) * 0xFF;
        std::memcpy(pixels + i, &eight, sizeof eight);
    }
}

}  // namespace

void CpuKernels::traceEdges(Planes in, Planes out, const Canny& canny) {
    LineBits bits(in);
    const std::ptrdiff_t words = bits.words();
    forEachBand(in, [&](Band band) {
        const ImageView<const float> image = in.plane<const float>(band.plane);
        std::array rows{GradientRow(in.columns), GradientRow(in.columns), GradientRow(in.columns)};
        std::vector<std::uint8_t> marks(words * linePixels);
        vectorised([&] {
            for (int y = band.top - 2; y < band.bottom; ++y) {
                std::swap(rows[0], rows[1]);
                std::swap(rows[1], rows[2]);
                rows[2].measure(image, y + 1);
                if (y < band.top) continue;
                markRidges(rows, canny, marks.data());
                for (int i = 0; i < words; ++i) {
                    bits.set(bits.rowStart(band.plane, y) + i,
                             &marks[std::ptrdiff_t{i} * linePixels]);
                }
            }
        });
    });
    forEachBand(in, [&](Band band) {
        std::vector<std::ptrdiff_t> pending;
        for (int y = band.top; y < band.bottom; ++y) {
            for (int i = 0; i < words; ++i) bits.follow(bits.rowStart(band.plane, y) + i, pending);
        }
    });
    forEachBand(out, [&](Band band) {
        std::vector<std::uint8_t> pixels(words * linePixels);
        for (int y = band.top; y < band.bottom; ++y) {
            for (int i = 0; i < words; ++i) {
                drawLines(bits.lines(bits.rowStart(band.plane, y) + i),
                          &pixels[std::ptrdiff_t{i} * linePixels]);
            }
            std::copy_n(pixels.data(), out.columns, out.plane<std::uint8_t>(band.plane).row(y));
        }
    });
}

}  // namespace myofield::filters
