#include "core/formats/pacs/file_bytes.hpp"

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcmetinf.h>
#include <dcmtk/dcmdata/dcuid.h>

#include <array>

#include "core/base/error.hpp"
#include "core/formats/dicom/limits.hpp"

namespace myofield::dicom::net {

FileBytes::FileBytes(const char* sopClass, const char* sopInstance, const char* syntax,
                     std::function<void()> overflowed)
    : overflowed_(std::move(overflowed)) {
    constexpr std::array<Uint8, 2> version{0, 1};
    DcmMetaInfo header;
    header.putAndInsertUint32(DCM_FileMetaInformationGroupLength, 0);
    header.putAndInsertUint8Array(DCM_FileMetaInformationVersion, version.data(), version.size());
    header.putAndInsertString(DCM_MediaStorageSOPClassUID, sopClass);
    header.putAndInsertString(DCM_MediaStorageSOPInstanceUID, sopInstance);
    header.putAndInsertString(DCM_TransferSyntaxUID, syntax);
    header.putAndInsertString(DCM_ImplementationClassUID, OFFIS_IMPLEMENTATION_CLASS_UID);
    header.computeGroupLengthAndPadding(EGL_withGL, EPD_noChange, EXS_LittleEndianExplicit);
    header.transferInit();
    header.write(stream_, EXS_LittleEndianExplicit, EET_ExplicitLength, nullptr);
    header.transferEnd();
}

offile_off_t FileBytes::write(const void* data, offile_off_t count) {
    full_ = full_ || bytes_.size() + count > maxFileBytes;
    if (full_) {
        overflowed_();
        return 0;
    }
    bytes_.append(static_cast<const char*>(data), count);
    return count;
}

std::string FileBytes::take() {
    if (full_) fail("it sent an object larger than ", maxFileBytes >> 30, " GiB");
    return std::move(bytes_);
}

}  // namespace myofield::dicom::net
