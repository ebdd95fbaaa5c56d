#include <deque>
#include <filesystem>
#include <set>

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/load.hpp"
#include "core/work/project/images.hpp"

namespace myofield::project {
namespace {

namespace fs = std::filesystem;

constexpr double searchSeconds = 5;
constexpr int searchDepth = 5;
/// A DICOM file names its UID in its first few hundred bytes.
constexpr std::uint64_t uidWithinBytes = 2048;

/// All but the hidden ones; none if the folder cannot be read.
std::vector<fs::directory_entry> entriesOf(const fs::path& folder) {
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
        if (!at->path().filename().string().starts_with('.')) entries.push_back(*at);
    }
    return entries;
}

class ImageSearch {
public:
    ImageSearch(const ImageReference& images, const LoadProgress& progress)
        : images_(images), progress_(progress) {}

    std::optional<FoundImages> take() { return std::move(found_); }

    void tryInput(const fs::path& input) {
        std::error_code ignored;
        if (found_ || !fs::exists(input, ignored) || !tried_.insert(input).second) return;
        const Stopwatch loading;
        try {
            Study study = load::loadStudy(input, [&](double share) { return goOn(share); });
            if (const auto stack = findStack(images_, study)) {
                found_ = FoundImages{std::move(study), *stack, input};
            }
        } catch (const Error&) {
            if (cancelled_) throw;
        }
        loadingSeconds_ += loading.seconds();
    }

    /// Searches each place that `pattern` stands for.
    void tryPattern(const fs::path& pattern, const fs::path& start = {}) {
        fs::path path = start;
        for (auto part = pattern.begin(); part != pattern.end(); ++part) {
            if (*part != "*") {
                path /= *part;
                continue;
            }
            fs::path rest;
            while (++part != pattern.end()) rest /= *part;
            for (const fs::directory_entry& entry : entriesOf(path)) {
                if (!over()) tryPattern(rest, entry.path());
            }
            return;
        }
        std::error_code ignored;
        if (!fs::is_directory(path, ignored)) {
            if (resembles(path)) tryInput(path);
        } else if (images_.fileSize == 0) {
            searchBelow(path, true);
        }
    }

    /// Nearest first. With `whole`, the input is `root` itself, if the first frame lies below it.
    void searchBelow(const fs::path& root, bool whole = false) {
        if (root == root.root_path()) return;
        std::deque<std::pair<fs::path, int>> queue{{root, 0}};
        for (; !queue.empty() && !over(); queue.pop_front()) {
            const auto [folder, depth] = queue.front();
            if (!whole && !searched_.insert(folder).second) continue;
            for (const fs::directory_entry& entry : entriesOf(folder)) {
                if (over()) return;
                std::error_code ignored;
                if (!entry.is_directory(ignored)) {
                    if (!resembles(entry.path())) continue;
                    if (whole) return tryInput(root);
                    tryAround(entry.path(), depth);
                } else if (depth < searchDepth && !entry.is_symlink(ignored)) {
                    queue.emplace_back(entry.path(), depth + 1);
                }
            }
        }
    }

private:
    bool goOn(double share) {
        cancelled_ = cancelled_ || (progress_ && !progress_(share));
        return !cancelled_;
    }

    bool over() {
        if (found_) return true;
        if (!goOn(0)) fail("the search for the images was cancelled");
        return watch_.seconds() - loadingSeconds_ > searchSeconds;
    }

    /// A test that is much cheaper than loading.
    bool resembles(const fs::path& file) const {
        std::error_code ignored;
        if (images_.fileSize > 0) return fs::file_size(file, ignored) == images_.fileSize;
        try {
            return !images_.firstUid.empty() &&
                   io::readFile(file, uidWithinBytes).find(images_.firstUid) != std::string::npos;
        } catch (const Error&) {
            return false;
        }
    }

    /// The stack's other slices may lie in folders beside that of its first frame.
    void tryAround(const fs::path& file, int depth) {
        if (images_.fileSize > 0) return tryInput(file);
        fs::path folder = file.parent_path();
        for (int up = 0; up <= std::min(depth, 2); ++up, folder = folder.parent_path())
            tryInput(folder);
    }

    const ImageReference& images_;
    const LoadProgress& progress_;
    std::optional<FoundImages> found_;
    std::set<fs::path> tried_;
    std::set<fs::path> searched_;
    Stopwatch watch_;
    double loadingSeconds_ = 0;
    bool cancelled_ = false;
};

}  // namespace

std::optional<FoundImages> findImages(const ImageReference& images, const std::string& projectPath,
                                      const LoadProgress& progress) {
    if (images.input.empty()) return std::nullopt;
    std::error_code ignored;
    const fs::path home = fs::weakly_canonical(fs::absolute(projectPath), ignored).parent_path();
    std::vector<fs::path> places{images.input};
    if (!images.relativeInput.empty()) {
        places.insert(places.begin(), (home / images.relativeInput).lexically_normal());
    }
    ImageSearch search(images, progress);
    for (const fs::path& place : places) search.tryInput(place);
    for (const fs::path& place : places) search.tryPattern(place);
    search.searchBelow(home);
    search.searchBelow(home.parent_path());
    fs::path old = places.back();
    while (old.has_relative_path() && !fs::is_directory(old, ignored)) old = old.parent_path();
    search.searchBelow(old);
    search.searchBelow(old.parent_path());
    return search.take();
}

}  // namespace myofield::project
