#pragma once

#include <string>

namespace myofield::dicom::net {

/// What to tell the user about a link without TLS.
inline constexpr const char* unencryptedNotice =
    "The link is not encrypted: anyone on the network can read the names and images on it.";

/// A PACS, and how to talk to it. There is no default host.
struct Server {
    std::string host;
    int port = 104;
    std::string calledTitle = "ANY-SCP";    ///< its AE title
    std::string callingTitle = "MYOFIELD";  ///< ours
    /// How long it may stay silent.
    int timeoutSeconds = 30;
    /// 0 retrieves with C-GET. Otherwise with C-MOVE, to this port of ours.
    int movePort = 0;

    bool tls = false;
    // PEM files.
    std::string trustedFile;  ///< the authorities to believe; empty for the system's
    std::string certificateFile;
    std::string keyFile;

    /// "ARCHIVE at pacs.example.org:104"
    std::string name() const;
    /// Throws a UsageError that names the first setting which cannot work.
    void check() const;
};

}  // namespace myofield::dicom::net
