#include <nifti2_io.h>

#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/formats/files/bytes.hpp"
#include "core/formats/files/compression.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/limits.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/nifti/nifti_axes.hpp"
#include "core/formats/nifti/nifti_geometry.hpp"
#include "core/formats/nifti/nifti_header.hpp"

namespace myofield::io {
namespace {

Extent extentOf(const NiftiHeader& header) {
    const std::int64_t axes = header.dim[0];
    if (axes < 1 || axes > 7) fail("the header is damaged: it claims ", axes, " dimensions");
    const auto along = [&](int axis) { return axis <= axes ? header.dim[axis] : 1; };
    if (along(5) > 1 || along(6) > 1 || along(7) > 1) {
        fail("it has more than four dimensions: a vector field is not an image");
    }
    return checkedExtent(along(1), along(2), along(3), along(4));
}

/// Calls `work` with a value of the datatype's type.
template <class Work>
auto withDatatype(int datatype, Work work) {
    using Quad = long double;
    // clang-format off
    switch (datatype) {
        case NIFTI_TYPE_UINT8: return work(std::uint8_t());
        case NIFTI_TYPE_INT16: return work(std::int16_t());
        case NIFTI_TYPE_INT32: return work(std::int32_t());
        case NIFTI_TYPE_FLOAT32: return work(float());
        case NIFTI_TYPE_FLOAT64: return work(double());
        case NIFTI_TYPE_INT8: return work(std::int8_t());
        case NIFTI_TYPE_UINT16: return work(std::uint16_t());
        case NIFTI_TYPE_UINT32: return work(std::uint32_t());
        case NIFTI_TYPE_INT64: return work(std::int64_t());
        case NIFTI_TYPE_UINT64: return work(std::uint64_t());
        case NIFTI_TYPE_FLOAT128: return work(Quad());
        default: fail("NIfTI datatype ", datatype, " is not supported: only real numbers are");
    }
    // clang-format on
}

template <class Stored>
void convertVoxels(const std::string& data, const NiftiHeader& header, Volume<float>& pixels) {
    const bool scaled = std::isfinite(header.slope) && header.slope != 0;
    const double slope = scaled ? header.slope : 1;
    const double intercept = scaled && std::isfinite(header.intercept) ? header.intercept : 0;
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        const auto stored = loadBytes<Stored>(&data[i * sizeof(Stored)], header.swapped);
        pixels[i] = static_cast<float>(static_cast<double>(stored) * slope + intercept);
    }
}

Stack readNiftiStack(const std::string& path, std::uint64_t fileSize,
                     std::optional<int> sliceAxis) {
    GzipReader file(path);
    std::string start = file.read(4);
    const std::size_t headerSize = niftiHeaderSize(start);
    if (headerSize == 0) fail(start.size() < 4 ? "the file is empty or truncated" : "not NIfTI");
    start += file.read(headerSize - 4);
    if (start.size() < headerSize) fail("the file is truncated within its header");
    const NiftiHeader header = parseNiftiHeader(start);
    const Extent extent = extentOf(header);
    const std::uint64_t dataSize =
        extent.size() * withDatatype(header.datatype, [](auto stored) { return sizeof(stored); });
    if (!(header.dataOffset >= 0 && header.dataOffset <= maxNiftiExtraBytes)) {
        fail("the header is damaged: its data offset is ", header.dataOffset, ", and the limit is ",
             maxNiftiExtraBytes);
    }
    const auto offset = std::max<std::uint64_t>(std::llround(header.dataOffset), headerSize + 4);
    const auto truncated = [&] {
        fail("the file is truncated: it is too short for an image of ", toText(extent));
    };
    if (offset + dataSize > fileSize * (file.packed() ? maxDeflateRatio : 1)) truncated();
    checkExpansion(extent, fileSize);

    Stack stack;
    stack.geometry = fromNiftiGeometry(header.geometry, extent, sliceAxis, stack.warnings);
    const Extent held = extentInMemory(extent, stack.geometry.sliceAxis());
    checkedExtent(held.columns, held.rows, held.slices, held.phases);
    applySlicePositions(niftiComment(file.read(offset - headerSize), header.swapped),
                        stack.geometry);
    const std::string data = file.read(dataSize);
    if (data.size() < dataSize) truncated();
    file.finish(maxNiftiExtraBytes);

    stack.pixels = Volume<float>(extent);
    withDatatype(header.datatype,
                 [&]<class Stored>(Stored) { convertVoxels<Stored>(data, header, stack.pixels); });
    requireFinite(stack.pixels);
    if (const int axis = stack.geometry.sliceAxis(); axis != 2) {
        stack.pixels = permuted(stack.pixels, fileAxes(axis));
    }
    const double step = statedPhaseStepMs(header.geometry, header.description, extent.phases);
    if (step > 0 && extent.phases > 1) {
        stack.phaseTimesMs.resize(extent.phases);
        for (int phase = 0; phase < extent.phases; ++phase)
            stack.phaseTimesMs[phase] = phase * step;
    }
    stack.description = printable(std::filesystem::path(path).filename().string());
    return stack;
}

}  // namespace

bool isNifti(const std::string& path) {
    if (hasExtension(path, ".nii") || hasExtension(path, ".nii.gz")) return true;
    try {
        readableSize(path);
        const std::string start = GzipReader(path).read(348);
        return start.size() == 348 && niftiHeaderSize(start) != 0 &&
               (start.substr(344, 3) == "n+1" || start.substr(4, 3) == "n+2");
    } catch (const Error&) {
        return false;
    }
}

Stack readNifti(const std::string& path, std::optional<int> sliceAxis) {
    const std::uint64_t size = readableSize(path);
    return withContext(path, [&] { return readNiftiStack(path, size, sliceAxis); });
}

LabelVolume readNiftiLabels(const std::string& path, std::optional<int> sliceAxis) {
    const Volume<float> values = readNifti(path, sliceAxis).pixels;
    LabelVolume labels(values.extent());
    for (std::size_t i = 0; i < values.size(); ++i) {
        // Writers that scale to fill an integer type leave labels slightly off.
        const float whole = std::nearbyint(values[i]);
        if (whole < 0 || whole > 255 || std::abs(values[i] - whole) > 0.02F) {
            fail(path, ": labels must be whole numbers from 0 to 255, but one is ", values[i]);
        }
        labels[i] = static_cast<std::uint8_t>(whole);
    }
    return labels;
}

}  // namespace myofield::io
