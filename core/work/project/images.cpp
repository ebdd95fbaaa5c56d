#include "core/work/project/images.hpp"

#include <cctype>
#include <filesystem>

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/formats/files/bytes.hpp"

namespace myofield::project {
namespace {

/// FNV-1a over 64-bit words, folded so that high bits reach low ones. Projects store it, so it
/// must never change.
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

std::vector<std::string> privateWordsOf(const Subject& subject) {
    std::string name = lowerCase(subject.patientName);
    for (char& letter : name) {
        if (std::ispunct(static_cast<unsigned char>(letter)) != 0) letter = ' ';
    }
    std::vector<std::string> words = split(name, ' ');
    words.push_back(lowerCase(subject.patientId));
    std::erase_if(words, [](const std::string& word) { return word.size() < 2; });
    return words;
}

ImageReference referTo(const Stack& stack, const std::string& input) {
    namespace fs = std::filesystem;
    ImageReference images{.extent = stack.pixels.extent(),
                          .pixelDigest = pixelDigestOf(stack),
                          .uidDigest = uidDigestOf(stack),
                          .privateWords = privateWordsOf(stack.subject)};
    if (!stack.sources.empty()) images.firstUid = stack.sources.front().sopInstanceUid;
    std::error_code ignored;
    if (!input.empty()) images.input = fs::weakly_canonical(fs::absolute(input), ignored);
    if (fs::is_regular_file(input, ignored)) images.fileSize = fs::file_size(input, ignored);
    return images;
}

std::string withoutPrivateParts(const std::string& path, const ImageReference& images) {
    std::vector<std::string> parts = split(path, '/');
    for (std::string& part : parts) {
        const std::string lower = lowerCase(part);
        const auto holds = [&](const std::string& word) {
            return lower.find(word) != std::string::npos;
        };
        // JSON cannot hold a name that is not UTF-8, so that is searched for too.
        if (std::any_of(images.privateWords.begin(), images.privateWords.end(), holds) ||
            jsonText(Json(part)).find("\ufffd") != std::string::npos) {
            part.assign(1, '*');
        }
    }
    return join(parts, "/");
}

bool sameImages(const ImageReference& images, const Stack& stack) {
    return stack.pixels.extent() == images.extent &&
           ((!images.uidDigest.empty() && uidDigestOf(stack) == images.uidDigest) ||
            pixelDigestOf(stack) == images.pixelDigest);
}

std::optional<int> findStack(const ImageReference& images, const Study& study) {
    for (int index = 0; index < std::ssize(study.stacks); ++index) {
        if (sameImages(images, *study.stacks[index])) return index;
    }
    return std::nullopt;
}

}  // namespace myofield::project
