#include "core/formats/dicom/toolkit.hpp"

#include <dcmtk/dcmdata/dcdatset.h>
#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcdict.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcistrmb.h>
#include <dcmtk/dcmdata/dcrledrg.h>
#include <dcmtk/dcmimage/diregist.h>
#include <dcmtk/dcmjpeg/djdecode.h>
#include <dcmtk/dcmjpls/djdecode.h>
#include <dcmtk/oflog/oflog.h>

#include <mutex>

#include "core/base/error.hpp"
#include "core/formats/dicom/limits.hpp"

namespace myofield::dicom {
namespace {

/// Ends early if a deflated file expands too far, or if sequences nest so deeply that DCMTK's
/// recursive parser, which has no limit of its own, would overflow the call stack.
class GuardedStream : public DcmInputBufferStream {
public:
    explicit GuardedStream(const std::string& bytes)
        : limit_(static_cast<offile_off_t>(std::min(maxFileBytes, expansionLimit(bytes.size())))),
          stackBase_(static_cast<const char*>(__builtin_frame_address(0))) {
        setBuffer(bytes.data(), static_cast<offile_off_t>(bytes.size()));
        setEos();
    }

    const char* refusal() const { return refusal_; }

    OFBool eos() override { return refusal_ != nullptr || DcmInputBufferStream::eos(); }
    offile_off_t avail() override {
        return refusal_ != nullptr ? 0 : DcmInputBufferStream::avail();
    }
    offile_off_t read(void* buffer, offile_off_t count) override {
        constexpr std::ptrdiff_t stackAllowance = 128 << 10;
        if (stackBase_ - static_cast<const char*>(__builtin_frame_address(0)) > stackAllowance) {
            refusal_ = "it is damaged: its sequences nest too deeply";
        } else if (tell() + count > limit_) {
            refusal_ = "it is damaged: it claims far more data than it holds";
            return 0;
        }
        return DcmInputBufferStream::read(buffer, count);
    }

private:
    offile_off_t limit_;
    const char* stackBase_;
    const char* refusal_ = nullptr;
};

}  // namespace

void prepareToolkit() {
    static std::once_flag once;
    std::call_once(once, [] {
        OFLog::configure(OFLogger::OFF_LOG_LEVEL);
        dcmEnableUnknownVRConversion.set(OFTrue);  // private tags often arrive as UN
        DcmRLEDecoderRegistration::registerCodecs();
        DJDecoderRegistration::registerCodecs();
        DJLSDecoderRegistration::registerCodecs();
        dcmDataDict.isDictionaryLoaded();  // loads it now, before threads compete to
    });
}

void requireDictionary() {
    if (!dcmDataDict.isDictionaryLoaded()) {
        fail("DCMTK's dictionary is missing: set DCMDICTPATH to the path of dicom.dic");
    }
}

bool looksLikeDicom(std::string_view start) {
    if (start.size() >= signatureBytes && start.substr(signatureBytes - 4, 4) == "DICM")
        return true;
    // Without a preamble a file opens with a low element of group 2 or 8, in either byte order.
    const auto opens = [&](char low, char high, char elementHigh) {
        return (low == 2 || low == 8) && high == 0 && elementHigh == 0;
    };
    return start.size() >= 8 &&
           (opens(start[0], start[1], start[3]) || opens(start[1], start[0], start[2]));
}

void parseOpening(const std::string& start, DcmFileFormat& file) {
    GuardedStream stream(start);
    file.transferInit();
    file.readUntilTag(stream, EXS_Unknown, EGL_noChange, DCM_MaxReadLength, DCM_BitsAllocated);
    file.transferEnd();
}

void parseFile(const std::string& bytes, DcmFileFormat& file) {
    GuardedStream stream(bytes);
    file.transferInit();
    const OFCondition status = file.read(stream);
    DcmDataset& dataset = *file.getDataset();
    DcmElement* pixels = nullptr;
    const bool pixelsComplete = dataset.findAndGetElement(DCM_PixelData, pixels).good() &&
                                pixels->transferState() == ERW_ready;
    file.transferEnd();

    if (stream.refusal() != nullptr) fail(stream.refusal());
    if (dataset.getOriginalXfer() == EXS_LittleEndianImplicit) requireDictionary();
    if (pixelsComplete) return;  // rubbish after the pixels does no harm
    if (status.good() && pixels == nullptr) return;
    if (status.good() || stream.eos() || status == EC_StreamNotifyClient) fail("it is truncated");
    fail("it is damaged, or its transfer syntax is not supported (", status.text(), ")");
}

}  // namespace myofield::dicom
