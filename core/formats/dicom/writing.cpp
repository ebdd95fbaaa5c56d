#include "core/formats/dicom/writing.hpp"

#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcostrmb.h>
#include <dcmtk/dcmdata/dcsequen.h>
#include <unistd.h>

#include "core/base/error.hpp"

namespace myofield::dicom {
namespace {

void requireSet(const OFCondition& status, const DcmTagKey& tag) {
    if (status.bad()) fail("cannot set ", DcmTag(tag).getTagName(), ": ", status.text());
}

}  // namespace

std::string decimal(double value) {
    std::string text = fixed(value, 9).substr(0, 16);
    if (text.find('.') == std::string::npos) return toText(value);
    while (text.ends_with('0')) text.pop_back();
    if (text.ends_with('.')) text.pop_back();
    return text;
}

std::string decimals(Vector3 v) {
    return join({decimal(v.x), decimal(v.y), decimal(v.z)}, "\\");
}

std::string orientationText(const Geometry& geometry) {
    return concat(decimals(geometry.xDirection), '\\', decimals(geometry.yDirection));
}

std::string pixelSpacingText(const Geometry& geometry) {
    return concat(decimal(geometry.spacing.y), '\\', decimal(geometry.spacing.x));
}

void put(DcmItem& item, const DcmTagKey& tag, const std::string& value) {
    requireSet(item.putAndInsertString(tag, value.c_str()), tag);
}

void putAll(DcmItem& item, Attributes attributes) {
    for (const auto& [tag, value] : attributes) put(item, tag, value);
}

DcmItem& addItem(DcmItem& parent, const DcmTagKey& sequence, Attributes attributes) {
    constexpr long atTheEnd = -2;
    DcmItem* item = nullptr;
    requireSet(parent.findOrCreateSequenceItem(sequence, item, atTheEnd), sequence);
    putAll(*item, attributes);
    return *item;
}

void addCode(DcmItem& parent, const DcmTagKey& sequence, const char* scheme,
             const std::string& value, const std::string& meaning) {
    addItem(
        parent, sequence,
        {{DCM_CodeValue, value}, {DCM_CodingSchemeDesignator, scheme}, {DCM_CodeMeaning, meaning}});
}

std::string newUid() {
    // DCMTK's own UIDs repeat between containers, which share a host id and process numbers.
    unsigned __int128 uuid = 0;
    if (getentropy(&uuid, sizeof uuid) != 0) fail("cannot make a UID: there is no random source");
    const auto setBits = [&](int lowest, unsigned mask, unsigned value) {
        uuid = (uuid & ~(decltype(uuid){mask} << lowest)) | decltype(uuid){value} << lowest;
    };
    setBits(76, 0xF, 4);  // the version and the variant of a random UUID
    setBits(62, 0x3, 2);
    std::string digits;
    for (; uuid > 0; uuid /= 10) digits += static_cast<char>('0' + uuid % 10);
    return "2.25." + std::string(digits.rbegin(), digits.rend());
}

std::string uidRootOf(const Stack& stack) {
    const std::hash<std::string_view> hash;
    const std::string_view pixels(reinterpret_cast<const char*>(stack.pixels.data()),
                                  stack.pixels.size() * sizeof(float));
    const std::string labels =
        concat(stack.description, stack.subject.patientId, decimals(stack.geometry.normal()),
               decimals(stack.geometry.origins.front() - PatientPoint{}));
    return concat("2.25.", hash(pixels) | 1U, hash(labels) % 1000000000000U);
}

std::string encodeFile(DcmFileFormat& file, E_TransferSyntax syntax) {
    std::vector<char> buffer(1 << 20);
    DcmOutputBufferStream stream(buffer.data(), std::ssize(buffer));
    std::string bytes;
    OFCondition status;
    file.transferInit();
    do {
        status = file.write(stream, syntax, EET_UndefinedLength, nullptr, EGL_withoutGL);
        void* written = nullptr;
        offile_off_t count = 0;
        stream.flushBuffer(written, count);
        bytes.append(static_cast<const char*>(written), count);
    } while (status == EC_StreamNotifyClient);
    file.transferEnd();
    if (status.bad()) fail("cannot encode the DICOM file: ", status.text());
    return bytes;
}

}  // namespace myofield::dicom
