#pragma once

#include "core/formats/files/bytes.hpp"
#include "core/formats/files/compression.hpp"

// A project's container, taken apart and put together with a good checksum.
namespace myofield::test {

inline std::string manifestOf(const std::string& project) {
    return project.substr(28, io::loadBytes<std::uint64_t>(&project[20]));
}

/// `mask` and `labels` are zlib streams, or empty.
inline std::string projectOf(const std::string& manifest, const std::string& mask,
                             const std::string& labels) {
    std::string body(4, '\0');
    for (const std::string& section : {manifest, mask, labels}) {
        io::appendBytes<std::uint64_t>(body, section.size());
        body += section;
    }
    std::string start("MYOFIELD\2\0\0\0", 12);
    io::appendBytes(start, io::checksum(body));
    return start + body;
}

}  // namespace myofield::test
