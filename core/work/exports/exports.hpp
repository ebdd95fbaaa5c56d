#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/compute/backend.hpp"
#include "core/formats/pictures/overlay.hpp"
#include "core/work/work.hpp"

// Every file that labels can leave in, for the command line and the window alike.
namespace myofield::exports {

enum class Content {
    Heart,  ///< Label values, with papillary muscles as cavity
    Mask,   ///< one object: whatever is not zero
};

/// A format reads only the choices that it has a use for.
struct Request {
    work::Work work;
    Content content = Content::Heart;

    std::optional<int> phase;    ///< else all, or ED where a file holds only one
    std::optional<Label> label;  ///< of a surface; else all
    std::optional<int> slice;    ///< of a picture or movie; else the middle one that is labelled
    bool allSlices = false;      ///< side by side, in place of that one
    std::optional<io::GreyRange> range;
    std::optional<double> framesPerSecond;  ///< else as the heart beat

    bool withStrain = true;
    std::optional<Backend> backend;  ///< for the strain; else the CPU
};

struct File {
    std::string bytes;
    std::vector<std::string> warnings;
};

struct Format {
    /// The members of a Request that matter to it. With OnePhase, it cannot hold them all.
    enum Choice {
        Phase = 1,
        OnePhase = 2,
        OneLabel = 4,
        Slice = 8,
        Rate = 16,
        Strain = 32,
        HeartOnly = 64,
        Signed = 128
    };

    const char* name;    ///< as --format takes it
    const char* holds;   ///< "Surfaces"
    const char* type;    ///< "STL"
    const char* suffix;  ///< the usual one
    int choices;
    File (*make)(const Request& request, const std::string& path);
};

std::span<const Format> formats();
/// Throws a UsageError that lists the names.
const Format& formatNamed(std::string_view name);

/// The phase asked for; else ED, or the phase in which a mask is largest. It must be labelled.
int chosenPhase(const Request& request);

/// The contents of a file at `path`, whose ending chooses compression or a picture's type. It holds
/// the labels as they are measured. Blank labels are an Error.
File encode(const Format& format, const Request& request, const std::string& path = {});

/// Writes that atomically, but never over one of the images, and returns the warnings.
std::vector<std::string> write(const Format& format, const Request& request,
                               const std::string& path);

}  // namespace myofield::exports
