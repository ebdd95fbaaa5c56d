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

constexpr std::string_view hiddenPrefix = "digests:";

/// None if the folder cannot be read.
std::vector<fs::directory_entry> entriesOf(const fs::path& folder) {
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
        entries.push_back(*at);
    }
    return entries;
}

/// The paths from `start` that `digests` may stand for; with `partly`, the deepest folders on the
/// way if there are none. The way to `known` is tried too, since a folder above it may not be
/// listable.
std::vector<fs::path> pathsMatching(const fs::path& start, const std::string& digests,
                                    const fs::path& known = {}, bool partly = false) {
    std::vector<fs::path> paths{start};
    for (const std::string& part : split(digests, '/')) {
        if (part.empty() || part == ".") continue;
        std::vector<fs::path> next;
        for (const fs::path& folder : paths) {
            if (part == "..") {
                next.push_back(folder.parent_path());
                continue;
            }
            std::set<fs::path> names;
            for (const fs::directory_entry& entry : entriesOf(folder))
                names.insert(entry.path().filename());
            if (const fs::path rest = known.lexically_relative(folder); !rest.empty())
                names.insert(*rest.begin());
            for (const fs::path& name : names) {
                if (name == "." || name == "..") continue;
                if (part == "*" || digestOf(name.string()).starts_with(part))
                    next.push_back(folder / name);
            }
        }
        if (next.empty() && partly) break;
        paths = std::move(next);
    }
    return paths;
}

class ImageSearch {
public:
    ImageSearch(const ImageReference& images, std::uint64_t fileSize, const LoadProgress& progress)
        : images_(images), fileSize_(fileSize), progress_(progress) {}

    std::optional<FoundImages> take() { return std::move(found_); }

    void tryInput(const fs::path& input) {
        std::error_code ignored;
        if (found_ || !fs::exists(input, ignored) || !tried_.insert(input).second) return;
        const Stopwatch loading;
        try {
            Study study = load::loadStudy(input, [&](double share) { return goOn(share); });
            if (std::ranges::any_of(
                    study.stacks, [&](const auto& stack) { return sameImages(images_, *stack); })) {
                found_ = FoundImages{std::move(study), input};
            }
        } catch (const Error&) {
            if (cancelled_) throw;
        }
        loadingSeconds_ += loading.seconds();
    }

    /// Only where there are several is each looked into before it is loaded.
    void tryEach(const std::vector<fs::path>& inputs) {
        for (const fs::path& input : inputs) {
            std::error_code ignored;
            if (over()) return;
            if (inputs.size() == 1 || resembles(input)) {
                tryInput(input);
            } else if (fileSize_ == 0 && fs::is_directory(input, ignored)) {
                searchBelow(input, true);
            }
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
                if (entry.path().filename().string().starts_with('.')) continue;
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
        if (fileSize_ > 0) return fs::file_size(file, ignored) == fileSize_;
        try {
            if (images_.firstUidDigest.empty()) return false;
            // A UID lies between its length and its padding or the next tag, which are not text.
            std::string start = io::readFile(file, uidWithinBytes);
            std::ranges::replace_if(
                start, [](char letter) { return letter < ' '; }, ' ');
            return std::ranges::any_of(split(start, ' '), [&](const std::string& word) {
                return !word.empty() && digestOf(word) == images_.firstUidDigest;
            });
        } catch (const Error&) {
            return false;
        }
    }

    /// The stack's other slices may lie in folders beside that of its first frame.
    void tryAround(const fs::path& file, int depth) {
        if (fileSize_ > 0) return tryInput(file);
        fs::path folder = file.parent_path();
        for (int up = 0; up <= std::min(depth, 2); ++up, folder = folder.parent_path())
            tryInput(folder);
    }

    const ImageReference& images_;
    std::uint64_t fileSize_;
    const LoadProgress& progress_;
    std::optional<FoundImages> found_;
    std::set<fs::path> tried_;
    std::set<fs::path> searched_;
    Stopwatch watch_;
    double loadingSeconds_ = 0;
    bool cancelled_ = false;
};

}  // namespace

std::string hiddenPath(const std::string& model) {
    if (model == "auto" || model == "none" || model.starts_with(hiddenPrefix)) return model;
    std::error_code ignored;
    // Whole digests, since nothing else tells the file from a neighbour.
    return concat(hiddenPrefix,
                  digestsOfPath(fs::weakly_canonical(fs::absolute(model), ignored), 16));
}

std::string revealedPath(const std::string& model) {
    if (!model.starts_with(hiddenPrefix)) return model;
    const auto paths = pathsMatching("/", model.substr(hiddenPrefix.size()), fs::current_path());
    return paths.empty() ? "" : paths.front().string();
}

std::optional<FoundImages> findImages(const ImageReference& images, const ImagePlace& place,
                                      const std::string& projectPath,
                                      const LoadProgress& progress) {
    if (place.absolute.empty()) return std::nullopt;
    std::error_code ignored;
    const fs::path home = fs::weakly_canonical(fs::absolute(projectPath), ignored).parent_path();
    ImageSearch search(images, place.fileSize, progress);
    if (!place.relative.empty()) search.tryEach(pathsMatching(home, place.relative, home));
    search.tryEach(pathsMatching(home.root_path(), place.absolute, home));
    search.searchBelow(home);
    search.searchBelow(home.parent_path());
    for (const fs::path& near : pathsMatching(home.root_path(), place.absolute, home, true)) {
        const fs::path old = fs::is_directory(near, ignored) ? near : near.parent_path();
        search.searchBelow(old);
        search.searchBelow(old.parent_path());
    }
    return search.take();
}

}  // namespace myofield::project
