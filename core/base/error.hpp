#pragma once

#include <stdexcept>
#include <string>

#include "core/base/text.hpp"

namespace myofield {

/// A failure whose message is one line, fit to show to the user, that names the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A malformed command line or parameter value.
class UsageError : public Error {
public:
    using Error::Error;
};

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
    throw Error(concat(parts...));
}

/// Runs `work`, and puts `context` (a file name, say) in front of any Error that it throws.
template <class Work>
auto withContext(const std::string& context, Work&& work) {
    try {
        return work();
    } catch (const UsageError&) {
        throw;
    } catch (const Error& error) {
        fail(context, ": ", error.what());
    }
}

/// The line to show for any exception.
std::string describe(const std::exception& error);

}  // namespace myofield
