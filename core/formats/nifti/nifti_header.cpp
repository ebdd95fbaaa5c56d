#include "core/formats/nifti/nifti_header.hpp"

#include "core/base/error.hpp"
#include "core/formats/files/bytes.hpp"

namespace myofield::io {
namespace {

constexpr int commentCode = 6;

/// Each version's types and byte offsets.
struct Nifti1 {
    using Size = std::int16_t;
    using Real = float;
    using Code = std::int16_t;
    using Offset = float;
    using UnitCode = std::uint8_t;
    static constexpr int size = 348, magic = 344, dim = 40, intent = 68, datatype = 70, pixdim = 76,
                         dataOffset = 108, slope = 112, units = 123, qformCode = 252;
};

struct Nifti2 {
    using Size = std::int64_t;
    using Real = double;
    using Code = std::int32_t;
    using Offset = std::int64_t;
    using UnitCode = std::int32_t;
    static constexpr int size = 540, magic = 4, dim = 16, intent = 504, datatype = 12, pixdim = 104,
                         dataOffset = 168, slope = 176, units = 500, qformCode = 344;
};

/// Calls `field(offset, StoredType(), member)` for each field, to read it or to write it.
template <class Layout, class Header, class Field>
void forEachField(Header& header, Field field) {
    int at = 0;
    const auto next = [&](auto stored, auto& member) {
        field(at, stored, member);
        at += sizeof(stored);
    };
    const typename Layout::Real real{};
    const typename Layout::Code code{};
    auto& geometry = header.geometry;

    at = Layout::dim;
    for (auto& size : header.dim) next(typename Layout::Size(), size);
    field(Layout::intent, code, header.intent);
    at = Layout::datatype;
    next(std::int16_t(), header.datatype);
    next(std::int16_t(), header.bitsPerVoxel);
    at = Layout::pixdim;
    for (auto& value : geometry.pixdim) next(real, value);
    field(Layout::dataOffset, typename Layout::Offset(), header.dataOffset);
    at = Layout::slope;
    next(real, header.slope);
    next(real, header.intercept);
    field(Layout::units, typename Layout::UnitCode(), geometry.units);
    at = Layout::qformCode;
    next(code, geometry.qformCode);
    next(code, geometry.sformCode);
    for (auto& value : geometry.quaternion) next(real, value);
    for (auto& value : geometry.qoffset) next(real, value);
    for (auto& value : geometry.sform) next(real, value);
}

template <class Layout>
NiftiHeader parseLayout(std::string_view bytes) {
    if (bytes.substr(Layout::magic, 2) != "n+") {
        fail("only single-file NIfTI (.nii, .nii.gz) can be read, not .hdr and .img pairs");
    }
    NiftiHeader header;
    header.swapped = loadBytes<std::int32_t>(bytes.data()) != Layout::size;
    forEachField<Layout>(header, [&]<class Stored, class T>(int at, Stored, T& member) {
        member = static_cast<T>(loadBytes<Stored>(&bytes[at], header.swapped));
    });
    return header;
}

}  // namespace

std::size_t niftiHeaderSize(std::string_view start) {
    if (start.size() < 4) return 0;
    for (const bool swapped : {false, true}) {
        const auto size = loadBytes<std::int32_t>(start.data(), swapped);
        if (size == Nifti1::size || size == Nifti2::size) return size;
    }
    return 0;
}

NiftiHeader parseNiftiHeader(std::string_view bytes) {
    return niftiHeaderSize(bytes) == Nifti1::size ? parseLayout<Nifti1>(bytes)
                                                  : parseLayout<Nifti2>(bytes);
}

std::string niftiComment(std::string_view extensions, bool swapped) {
    if (extensions.size() < 4 || extensions[0] == 0) return {};
    for (extensions.remove_prefix(4); extensions.size() >= 8;) {
        const auto size = loadBytes<std::uint32_t>(extensions.data(), swapped);
        if (size < 8 || size > extensions.size()) break;
        if (loadBytes<std::int32_t>(&extensions[4], swapped) == commentCode) {
            const std::string_view text = extensions.substr(8, size - 8);
            return std::string(text.substr(0, text.find('\0')));
        }
        extensions.remove_prefix(size);
    }
    return {};
}

std::string formatNiftiHeader(const NiftiHeader& header, const std::string& comment) {
    for (const std::int64_t size : header.dim) {
        if (size > INT16_MAX) fail("NIfTI-1 holds at most ", INT16_MAX, " voxels along an axis");
    }
    std::string bytes(Nifti1::size + 4, '\0');
    if (!comment.empty()) {
        const std::size_t size = (comment.size() + 8 + 15) / 16 * 16;
        bytes[Nifti1::size] = 1;
        appendBytes(bytes, static_cast<std::int32_t>(size));
        appendBytes(bytes, commentCode);
        bytes += comment;
        bytes.resize(Nifti1::size + 4 + size);
    }
    NiftiHeader placed = header;
    placed.dataOffset = static_cast<double>(bytes.size());
    storeBytes(bytes.data(), Nifti1::size);
    bytes.replace(Nifti1::magic, 3, "n+1");
    // The spacings of axes five to seven, which NiftiGeometry does not hold.
    for (int axis = 5; axis < 8; ++axis) storeBytes(&bytes[Nifti1::pixdim + 4 * axis], 1.0F);
    forEachField<Nifti1>(placed, [&]<class Stored>(int at, Stored, const auto& member) {
        storeBytes(&bytes[at], static_cast<Stored>(member));
    });
    return bytes;
}

}  // namespace myofield::io
