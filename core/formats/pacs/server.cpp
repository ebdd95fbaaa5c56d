#include "core/formats/pacs/server.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace myofield::dicom::net {
namespace {

void requireSetting(bool holds, const std::string& rule) {
    if (!holds) throw UsageError(rule);
}

bool isTitle(const std::string& title) {
    return title.size() <= 16 && title.find_first_not_of(' ') != std::string::npos &&
           std::all_of(title.begin(), title.end(), [](char letter) {
               return letter >= ' ' && letter <= '~' && letter != '\\';
           });
}

}  // namespace

std::string Server::name() const {
    return concat(calledTitle, " at ", host, ':', port);
}

void Server::check() const {
    constexpr std::size_t longestHost = 57;  // DCMTK keeps host:port in 63 characters
    requireSetting(!host.empty(), "no server is set: give its host");
    requireSetting(host.size() <= longestHost &&
                       lowerCase(host).find_first_not_of(
                           "abcdefghijklmnopqrstuvwxyz0123456789.-_") == std::string::npos,
                   concat("the host must be an IPv4 address or a name of at most ", longestHost,
                          " characters, without a port, not '", host, "'"));
    requireSetting(port >= 1 && port <= 65535, concat("the port must be 1 to 65535, not ", port));
    requireSetting(movePort >= 0 && movePort <= 65535,
                   concat("the port for C-MOVE must be 1 to 65535, not ", movePort));
    for (const std::string& title : {calledTitle, callingTitle}) {
        requireSetting(isTitle(title),
                       concat("an AE title has 1 to 16 ASCII characters and no backslash, unlike '",
                              title, "'"));
    }
    requireSetting(timeoutSeconds >= 1 && timeoutSeconds <= 3600,
                   concat("the time-out must be 1 to 3600 seconds, not ", timeoutSeconds));
    requireSetting(tls || (trustedFile + certificateFile + keyFile).empty(),
                   "certificates are given, but TLS is off");
    requireSetting(certificateFile.empty() == keyFile.empty(),
                   "a certificate and its private key must be given together");
    requireSetting(!tls || movePort == 0 || !certificateFile.empty(),
                   "C-MOVE over TLS needs a certificate and key of our own");
}

}  // namespace myofield::dicom::net
