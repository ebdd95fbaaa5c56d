#include "core/work/project/images.hpp"

#include <filesystem>

#include "core/base/text.hpp"
#include "core/formats/files/bytes.hpp"

namespace myofield::project {
namespace {

std::string pixelDigestOf(const Stack& stack) {
    return digestOf(
        {reinterpret_cast<const char*>(stack.pixels.data()), stack.pixels.size() * sizeof(float)});
}

std::string uidDigestOf(const Stack& stack) {
    std::string uids;
    for (const FrameSource& source : stack.sources) {
        if (!source.sopInstanceUid.empty())
            uids += concat(source.sopInstanceUid, "#", source.frame, " ");
    }
    return uids.empty() ? "" : digestOf(uids);
}

}  // namespace

// FNV-1a over 64-bit words, folded so that high bits reach low ones.
std::string digestOf(std::string_view bytes) {
    std::uint64_t hash = 0xcbf29ce484222325;
    const auto add = [&](std::uint64_t word) {
        hash = (hash ^ word) * 0x100000001b3;
        hash ^= hash >> 32;
    };
    for (; bytes.size() >= 8; bytes.remove_prefix(8))
        add(io::loadBytes<std::uint64_t>(bytes.data()));
    for (const unsigned char byte : bytes) add(byte);
    std::string text(16, '0');
    for (char& digit : text) {
        digit = "0123456789abcdef"[hash >> 60];
        hash <<= 4;
    }
    return text;
}

ImageReference referTo(const Stack& stack) {
    const std::string first = stack.sources.empty() ? "" : stack.sources.front().sopInstanceUid;
    return {stack.pixels.extent(), pixelDigestOf(stack), uidDigestOf(stack),
            first.empty() ? "" : digestOf(first)};
}

bool sameImages(const ImageReference& images, const Stack& stack) {
    return stack.pixels.extent() == images.extent &&
           ((!images.uidDigest.empty() && uidDigestOf(stack) == images.uidDigest) ||
            pixelDigestOf(stack) == images.pixelDigest);
}

std::string digestsOfPath(const std::string& path, std::size_t digits) {
    std::vector<std::string> parts = split(path, '/');
    for (std::string& part : parts) {
        if (part.empty() || part == "." || part == ".." || part == "*") continue;
        part = digestOf(part).substr(0, digits);
    }
    return join(parts, "/");
}

ImagePlace placeOf(const std::string& input, const std::string& projectPath) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const fs::path images = fs::weakly_canonical(fs::absolute(input), ignored);
    const fs::path home = fs::weakly_canonical(fs::absolute(projectPath), ignored).parent_path();
    return {digestsOfPath(images), digestsOfPath(images.lexically_relative(home)),
            fs::is_regular_file(images, ignored) ? fs::file_size(images, ignored) : 0};
}

}  // namespace myofield::project
