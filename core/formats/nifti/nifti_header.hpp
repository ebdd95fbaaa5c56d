#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/geometry.hpp"

// nifti_clib gives the layouts, the byte swapping and the quaternions. Its file functions are not
// used: they print to the terminal, allocate what a header claims, and turn NaN into 0.
namespace myofield::io {

/// The fields of a NIfTI-1 or NIfTI-2 header that Myofield uses.
struct NiftiHeader {
    enum Datatype { UInt8 = 2, Float32 = 16 };
    enum Intent { NoIntent = 0, Labels = 1002, Displacements = 1006 };

    std::array<std::int64_t, 8> dim{};
    int datatype = 0;
    int intent = NoIntent;
    double dataOffset = 0;
    double slope = 1;
    double intercept = 0;
    NiftiGeometry geometry;
    std::string description;
    bool swapped = false;  ///< big-endian
};

/// The length of the header that starts with these bytes; 0 if it is not NIfTI.
std::size_t niftiHeaderSize(std::string_view start);
/// `bytes` holds at least that length.
NiftiHeader parseNiftiHeader(std::string_view bytes);
/// The first comment among the extensions that lie between a header and its data.
std::string niftiComment(std::string_view extensions, bool swapped);

/// All that comes before the data in a NIfTI-1 file. `dataOffset` is worked out here.
std::string formatNiftiHeader(const NiftiHeader& header, const std::string& comment);

}  // namespace myofield::io
