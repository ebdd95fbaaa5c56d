#include "core/formats/nifti/nifti_header.hpp"

#include <nifti2_io.h>

#include <memory>

#include "core/base/error.hpp"
#include "core/formats/files/bytes.hpp"

namespace myofield::io {
namespace {

/// `Stored` is nifti_clib's header of that version.
template <class Stored>
NiftiHeader parseVersion(std::string_view bytes, int version) {
    auto stored = loadBytes<Stored>(bytes.data());
    if (std::string_view(stored.magic, 2) != "n+") {
        fail("only single-file NIfTI (.nii, .nii.gz) can be read, not .hdr and .img pairs");
    }
    NiftiHeader header;
    header.swapped = stored.sizeof_hdr != sizeof stored;
    if (header.swapped) swap_nifti_header(&stored, version);
    for (int axis = 0; axis < 8; ++axis) header.dim[axis] = stored.dim[axis];
    header.datatype = stored.datatype;
    header.intent = stored.intent_code;
    header.dataOffset = static_cast<double>(stored.vox_offset);
    header.slope = stored.scl_slope;
    header.intercept = stored.scl_inter;
    header.description.assign(stored.descrip, ::strnlen(stored.descrip, sizeof stored.descrip));

    const auto narrow = [](double value) { return static_cast<float>(value); };
    NiftiGeometry& geometry = header.geometry;
    for (int axis = 0; axis < 5; ++axis) geometry.pixdim[axis] = narrow(stored.pixdim[axis]);
    geometry.units = static_cast<std::uint8_t>(stored.xyzt_units);
    geometry.qformCode = stored.qform_code;
    geometry.sformCode = stored.sform_code;
    geometry.quaternion = {narrow(stored.quatern_b), narrow(stored.quatern_c),
                           narrow(stored.quatern_d)};
    geometry.qoffset = {narrow(stored.qoffset_x), narrow(stored.qoffset_y),
                        narrow(stored.qoffset_z)};
    for (int column = 0; column < 4; ++column) {
        geometry.sform[column] = narrow(stored.srow_x[column]);
        geometry.sform[4 + column] = narrow(stored.srow_y[column]);
        geometry.sform[8 + column] = narrow(stored.srow_z[column]);
    }
    return header;
}

void storeGeometry(const NiftiGeometry& geometry, nifti_1_header& stored) {
    std::ranges::fill(stored.pixdim, 1.0F);
    std::ranges::copy(geometry.pixdim, stored.pixdim);
    stored.xyzt_units = static_cast<char>(geometry.units);
    stored.qform_code = static_cast<short>(geometry.qformCode);
    stored.sform_code = static_cast<short>(geometry.sformCode);
    std::tie(stored.quatern_b, stored.quatern_c, stored.quatern_d) =
        std::tuple_cat(geometry.quaternion);
    std::tie(stored.qoffset_x, stored.qoffset_y, stored.qoffset_z) =
        std::tuple_cat(geometry.qoffset);
    std::copy_n(&geometry.sform[0], 4, stored.srow_x);
    std::copy_n(&geometry.sform[4], 4, stored.srow_y);
    std::copy_n(&geometry.sform[8], 4, stored.srow_z);
}

}  // namespace

std::size_t niftiHeaderSize(std::string_view start) {
    if (start.size() < 4) return 0;
    for (const bool swapped : {false, true}) {
        const auto size = loadBytes<std::int32_t>(start.data(), swapped);
        if (size == sizeof(nifti_1_header) || size == sizeof(nifti_2_header)) return size;
    }
    return 0;
}

NiftiHeader parseNiftiHeader(std::string_view bytes) {
    return niftiHeaderSize(bytes) == sizeof(nifti_1_header)
               ? parseVersion<nifti_1_header>(bytes, 1)
               : parseVersion<nifti_2_header>(bytes, 2);
}

std::string niftiComment(std::string_view extensions, bool swapped) {
    if (extensions.size() < 4 || extensions[0] == 0) return {};
    for (extensions.remove_prefix(4); extensions.size() >= 8;) {
        const auto size = loadBytes<std::uint32_t>(extensions.data(), swapped);
        if (size < 8 || size > extensions.size()) break;
        if (loadBytes<std::int32_t>(&extensions[4], swapped) == NIFTI_ECODE_COMMENT) {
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
    std::string extensions(4, '\0');
    if (!comment.empty()) {
        const std::size_t size = (comment.size() + 8 + 15) / 16 * 16;
        extensions[0] = 1;
        appendBytes(extensions, static_cast<std::int32_t>(size));
        appendBytes(extensions, std::int32_t{NIFTI_ECODE_COMMENT});
        extensions += comment;
        extensions.resize(4 + size);
    }
    const std::unique_ptr<nifti_1_header, void (*)(void*)> stored(
        nifti_make_new_n1_header(header.dim.data(), header.datatype), std::free);
    if (!stored) throw std::bad_alloc();
    for (int axis = 1; axis < 8; ++axis) stored->dim[axis] = static_cast<short>(header.dim[axis]);
    stored->intent_code = static_cast<short>(header.intent);
    stored->vox_offset = static_cast<float>(sizeof *stored + extensions.size());
    stored->scl_slope = 1;
    header.description.copy(stored->descrip, sizeof stored->descrip - 1);
    storeGeometry(header.geometry, *stored);
    std::string bytes;
    appendBytes(bytes, *stored);
    bytes += extensions;
    return bytes;
}

}  // namespace myofield::io
