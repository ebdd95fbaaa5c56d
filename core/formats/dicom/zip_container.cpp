#include <sys/stat.h>
#include <zip.h>

#include <mutex>

#include "core/base/error.hpp"
#include "core/formats/dicom/container.hpp"
#include "core/formats/dicom/limits.hpp"

namespace myofield::dicom {
namespace {

using Archive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Archive openArchive(const std::string& path) {
    int code = 0;
    Archive archive(zip_open(path.c_str(), ZIP_RDONLY, &code), zip_discard);
    if (archive) return archive;
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string cause = zip_error_strerror(&error);
    zip_error_fini(&error);
    fail("the zip is truncated or damaged (", cause, ")");
}

std::string readFrom(zip_t* archive, const Container::Entry& entry, std::size_t bytes) {
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(archive, entry.index, 0), zip_fclose);
    if (!file) fail("cannot unpack it: ", zip_strerror(archive));
    std::string contents(bytes, '\0');
    const zip_int64_t count = zip_fread(file.get(), contents.data(), bytes);
    // Only a read past the end makes libzip compare the checksum.
    char beyond = 0;
    if (count < 0 || (bytes == entry.bytes && zip_fread(file.get(), &beyond, 1) != 0)) {
        fail("it is damaged: it does not unpack to what the zip promises");
    }
    contents.resize(static_cast<std::size_t>(count));
    return contents;
}

class ZipFiles : public Container {
public:
    explicit ZipFiles(const std::string& path) : path_(path) {
        root_ = path + '/';
        Archive archive = openArchive(path);
        struct stat status = {};
        stat(path.c_str(), &status);
        const std::uint64_t limit = std::min(maxZipBytes, expansionLimit(status.st_size));
        std::uint64_t total = 0;
        const auto count = static_cast<std::uint64_t>(zip_get_num_entries(archive.get(), 0));
        checkCount(count);
        for (std::uint64_t index = 0; index < count; ++index) {
            zip_stat_t item;
            if (zip_stat_index(archive.get(), index, 0, &item) != 0) continue;
            const std::string_view name = item.name;
            if (name.ends_with('/')) continue;
            if (std::count(name.begin(), name.end(), '/') > maxFolderDepth) {
                skipAsTooDeep(item.name);
                continue;
            }
            if (item.size > limit - total) {
                fail("the zip would expand to more than ", limit >> 20,
                     " MiB, the limit for its size");
            }
            total += item.size;
            entries_.push_back({item.name, item.size, index});
        }
        sortEntries();
        idle_.push_back(std::move(archive));
    }

    std::string read(const Entry& entry, std::size_t bytes) const override {
        Archive archive = borrow();
        std::string contents = readFrom(archive.get(), entry, bytes);
        const std::lock_guard lock(mutex_);
        idle_.push_back(std::move(archive));
        return contents;
    }

private:
    /// A libzip handle serves one thread at a time.
    Archive borrow() const {
        std::unique_lock lock(mutex_);
        if (idle_.empty()) {
            lock.unlock();
            return openArchive(path_);
        }
        Archive archive = std::move(idle_.back());
        idle_.pop_back();
        return archive;
    }

    std::string path_;
    mutable std::mutex mutex_;
    mutable std::vector<Archive> idle_;
};

}  // namespace

std::unique_ptr<Container> openZip(const std::string& path) {
    return std::make_unique<ZipFiles>(path);
}

}  // namespace myofield::dicom
