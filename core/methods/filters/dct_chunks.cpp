#include "core/methods/filters/dct_chunks.hpp"

#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/methods/filters/deflate.hpp"
#include "core/methods/filters/formulas/dct.hpp"

namespace myofield::filters {
namespace {

constexpr std::size_t blockSize = std::size_t{dctSide} * dctSide;
constexpr unsigned escape = 255;  ///< the code follows in two bytes

/// The first coefficient of each block in the chunk.
std::vector<std::uint16_t*> blocksOf(Planes coefficients, std::size_t chunk) {
    const std::size_t across = coefficients.columns / dctSide;
    const std::size_t first = chunk * blocksPerChunk;
    std::vector<std::uint16_t*> blocks(
        std::min(blocksPerChunk, coefficients.size() / blockSize - first));
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        const std::size_t block = first + i;
        blocks[i] = coefficients.samples<std::uint16_t>() +
                    (block / across * coefficients.columns + block % across) * dctSide;
    }
    return blocks;
}

/// Offsets within a block, by rising u + v and then v, so that neighbours are alike in size.
std::array<int, blockSize> frequencyOrder(int columns) {
    std::array<int, blockSize> offsets{};
    int count = 0;
    for (int sum = 0; sum < 2 * dctSide - 1; ++sum) {
        for (int v = std::max(0, sum - dctSide + 1); v <= std::min(sum, dctSide - 1); ++v) {
            offsets[count++] = v * columns + sum - v;
        }
    }
    return offsets;
}

/// 0, -1, 1, -2 ... become 0, 1, 2, 3 ..., in arithmetic modulo 2^16.
unsigned foldSign(unsigned value) {
    return ((value << 1U) ^ ((value & 0x8000U) != 0 ? 0xFFFFU : 0)) & 0xFFFFU;
}

unsigned unfoldSign(unsigned code) {
    return (code >> 1U) ^ ((code & 1U) != 0 ? 0xFFFFU : 0);
}

}  // namespace

std::size_t chunkCount(Planes coefficients) {
    return (coefficients.size() / blockSize + blocksPerChunk - 1) / blocksPerChunk;
}

std::string packChunk(Planes coefficients, std::size_t chunk) {
    const std::vector<std::uint16_t*> blocks = blocksOf(coefficients, chunk);
    std::string bytes;
    bytes.reserve(blocks.size() * blockSize);
    for (const int offset : frequencyOrder(coefficients.columns)) {
        unsigned previous = 0;
        for (const std::uint16_t* block : blocks) {
            const unsigned code = foldSign(block[offset] - previous);
            if (offset == 0) previous = *block;  // a block's mean is close to its neighbour's
            bytes += static_cast<char>(std::min(code, escape));
            if (code >= escape) bytes += {static_cast<char>(code), static_cast<char>(code >> 8U)};
        }
    }
    return deflateRuns(bytes);
}

void unpackChunk(std::string_view packed, Planes coefficients, std::size_t chunk) {
    const std::vector<std::uint16_t*> blocks = blocksOf(coefficients, chunk);
    const std::string bytes = inflateWhole(packed, 3 * blockSize * blocks.size());
    std::size_t at = 0;
    const auto next = [&]() -> unsigned {
        if (at == bytes.size()) fail("it has too few coefficients");
        return static_cast<std::uint8_t>(bytes[at++]);
    };
    for (const int offset : frequencyOrder(coefficients.columns)) {
        unsigned previous = 0;
        for (std::uint16_t* block : blocks) {
            unsigned code = next();
            if (code == escape) {
                code = next();
                code |= next() << 8U;
            }
            block[offset] = static_cast<std::uint16_t>(unfoldSign(code) + previous);
            if (offset == 0) previous = *block;
        }
    }
    if (at != bytes.size()) fail("it has too many coefficients");
}

}  // namespace myofield::filters
