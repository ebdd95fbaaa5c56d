#pragma once

#include <QFile>
#include <QRandomGenerator>

#include <string>

#include "core/base/error.hpp"

namespace myofield::test {

/// Without the product's flush to disk, which thousands of trials could not afford.
inline void overwrite(const std::string& path, const std::string& bytes) {
    QFile file(QString::fromStdString(path));
    file.remove();  // some file systems flush a file that is truncated and written again
    if (!file.open(QFile::WriteOnly) || file.write(bytes.data(), std::ssize(bytes)) < 0) {
        fail("the test cannot write ", path);
    }
}

/// Gives `read` copies of `good` with a few bytes changed, the same ones on every run, and counts
/// the Errors. Any other exception, or a crash, fails the test.
template <class Read>
int refusals(const std::string& good, int trials, Read read) {
    constexpr std::string_view telling("\0\1\x7f\xff-.019e\"[{", 13);
    QRandomGenerator random(7);
    int refused = 0;
    for (int trial = 0; trial < trials; ++trial) {
        std::string bytes = good;
        for (int change = 0; change <= trial % 3; ++change) {
            bytes[random.generate() % bytes.size()] =
                trial % 2 == 0 ? static_cast<char>(random.generate())
                               : telling[random.generate() % telling.size()];
        }
        try {
            read(bytes);
        } catch (const Error&) {
            ++refused;
        }
    }
    return refused;
}

}  // namespace myofield::test
