#pragma once

#include <dcmtk/dcmdata/dcostrma.h>

#include <functional>
#include <string>

namespace myofield::dicom::net {

/// Collects a data set from the network, unchanged, behind the header that makes it a DICOM file.
/// It can then be parsed with the same guards as a file from disk.
class FileBytes : private DcmConsumer {
public:
    /// `overflowed` is called if the data outgrow the limit for one file.
    FileBytes(const char* sopClass, const char* sopInstance, const char* syntax,
              std::function<void()> overflowed);

    DcmOutputStream& stream() { return stream_; }
    /// Throws after an overflow.
    std::string take();

private:
    struct Stream : DcmOutputStream {
        explicit Stream(DcmConsumer* consumer) : DcmOutputStream(consumer) {}
    };

    OFBool good() const override { return !full_; }
    OFCondition status() const override { return full_ ? EC_MemoryExhausted : EC_Normal; }
    OFBool isFlushed() const override { return OFTrue; }
    offile_off_t avail() const override { return INT32_MAX; }
    offile_off_t write(const void* data, offile_off_t count) override;
    void flush() override {}

    std::function<void()> overflowed_;
    std::string bytes_;
    bool full_ = false;
    Stream stream_{this};
};

}  // namespace myofield::dicom::net
