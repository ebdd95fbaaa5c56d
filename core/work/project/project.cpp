#include "core/work/project/project.hpp"

#include <unistd.h>

#include "core/base/error.hpp"
#include "core/formats/files/bytes.hpp"
#include "core/formats/files/compression.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/files/limits.hpp"
#include "core/formats/files/output.hpp"
#include "core/formats/load.hpp"
#include "core/work/project/manifest.hpp"

namespace myofield::project {
namespace {

constexpr std::string_view magic = "MYOFIELD";
constexpr std::size_t versionAt = 8;
constexpr std::size_t checksumAt = 12;
/// The checksum covers all from here on.
constexpr std::size_t flagsAt = 16;
constexpr std::size_t sectionsAt = 20;
constexpr std::uint32_t readersWorkFlag = 1;
constexpr std::uint64_t maxProjectBytes = 256 << 20;

[[noreturn]] void damaged(const std::string& path, const std::string& how) {
    fail(path, ": the project is damaged (", how, ")");
}

void refuseNewer(const std::string& path, std::string_view start) {
    if (!start.starts_with(magic) || start.size() < checksumAt) return;
    const auto version = io::loadBytes<std::uint32_t>(&start[versionAt]);
    if (version <= formatVersion) return;
    fail(path, ": the project was saved by a newer Myofield (format ", version,
         "; this one reads up to ", formatVersion, ")");
}

void checkProjectSize(std::uint64_t bytes) {
    if (bytes > maxProjectBytes) fail("the project is larger than ", maxProjectBytes >> 20, " MiB");
}

/// Before it is parsed, since a value takes a hundred times more memory than text.
void checkManifestSize(std::string_view json) {
    constexpr std::ptrdiff_t maxValues = 2000000;
    const auto opensValue = [](char letter) {
        return letter == ',' || letter == '[' || letter == '{';
    };
    if (std::count_if(json.begin(), json.end(), opensValue) > maxValues) {
        fail("its manifest holds more than ", maxValues, " values");
    }
}

std::string readIntact(const std::string& path) {
    const std::string start = io::readFile(path, sectionsAt);
    if (!start.starts_with(magic.substr(0, start.size()))) {
        fail(path, ": not a Myofield project, or a damaged one");
    }
    refuseNewer(path, start);
    withContext(path, [&] { checkProjectSize(io::readableSize(path)); });
    std::string bytes = io::readFile(path);
    if (bytes.size() < sectionsAt) damaged(path, "it is truncated");
    if (io::loadBytes<std::uint32_t>(&bytes[versionAt]) == 0 ||
        io::loadBytes<std::uint32_t>(&bytes[checksumAt]) !=
            io::checksum(std::string_view(bytes).substr(flagsAt))) {
        damaged(path, "its checksum is wrong");
    }
    return bytes;
}

void appendSection(std::string& bytes, std::string_view section) {
    io::appendBytes<std::uint64_t>(bytes, section.size());
    bytes += section;
}

std::string_view takeSection(std::string_view& rest) {
    if (rest.size() < 8 || io::loadBytes<std::uint64_t>(rest.data()) > rest.size() - 8) {
        fail("a section is cut short");
    }
    const std::string_view section = rest.substr(8, io::loadBytes<std::uint64_t>(rest.data()));
    rest.remove_prefix(8 + section.size());
    return section;
}

std::string packVolume(const LabelVolume& volume, const Extent& extent) {
    if (volume.empty()) return {};
    if (volume.extent() != extent) {
        fail("labels of ", toText(volume.extent()), " do not fit images of ", toText(extent));
    }
    return io::deflated({reinterpret_cast<const char*>(volume.data()), volume.size()});
}

LabelVolume unpackVolume(std::string_view section, const Extent& extent, int highest) {
    if (section.empty()) return {};
    io::checkExpansion(extent, section.size());
    const std::string bytes = io::inflated(section, extent.size());
    LabelVolume volume(extent);
    std::memcpy(volume.data(), bytes.data(), bytes.size());
    std::uint8_t largest = 0;
    for (const std::uint8_t value : volume) largest = std::max(largest, value);
    if (largest > highest) fail("it holds an unknown label");
    return volume;
}

Extent extentOf(const Json& images) {
    const Json& size = images.at("size");
    return checkedExtent(wholeNumber(size.at(0)), wholeNumber(size.at(1)), wholeNumber(size.at(2)),
                         wholeNumber(size.at(3)));
}

/// All but the volumes.
work::Exam examOf(const Json& manifest) {
    work::Exam exam{.place = placeOf(manifest.at("input"))};
    for (const Json& stack : manifest.at("stacks")) exam.stacks.push_back(stackOf(stack));
    if (exam.stacks.empty()) fail("it holds no stack");
    if (manifest.at("view").is_object()) exam.view = manifest.at("view");
    return exam;
}

bool hasReadersFlag(const std::string& bytes) {
    return (io::loadBytes<std::uint32_t>(&bytes[flagsAt]) & readersWorkFlag) != 0;
}

}  // namespace

work::Exam readProject(const std::string& path) {
    constexpr int highestLabel = labelTable.back().label;
    const std::string bytes = readIntact(path);
    try {
        std::string_view rest = std::string_view(bytes).substr(sectionsAt);
        const std::string_view text = takeSection(rest);
        checkManifestSize(text);
        Json manifest = parseJson(text);
        if (io::loadBytes<std::uint32_t>(&bytes[versionAt]) == 1) {
            std::string_view volumes = rest;
            takeSection(volumes);
            const LabelVolume labels =
                unpackVolume(takeSection(volumes), extentOf(manifest.at("images")), highestLabel);
            manifest = upgradedManifest(std::move(manifest), labels, hasReadersFlag(bytes));
        }
        work::Exam exam = examOf(manifest);
        for (work::Work& work : exam.stacks) {
            work.mask = unpackVolume(takeSection(rest), work.images.extent, UINT8_MAX);
            work.labels = unpackVolume(takeSection(rest), work.images.extent, highestLabel);
        }
        return exam;
    } catch (const Error& error) {
        damaged(path, error.what());
    } catch (const Json::exception&) {
        damaged(path, "a field is missing, or of the wrong kind");
    }
}

bool loadImages(work::Exam& exam, Study& study, const std::string& path, const std::string& images,
                const LoadProgress& progress) {
    if (!images.empty()) {
        study = load::loadStudy(images, progress);
        if (!attachImages(exam, study, images))
            fail(images, ": it does not hold the images of ", path);
        return true;
    }
    auto found = findImages(exam.stacks.front().images, exam.place, path, progress);
    if (!found) return false;
    study = std::move(found->study);
    return attachImages(exam, study, found->input);
}

work::Exam openProject(const std::string& path, const std::string& images) {
    work::Exam exam = readProject(path);
    if (Study study; !loadImages(exam, study, path, images)) {
        fail(path,
             ": its images are no longer where they were, nor near it: give their place with "
             "--images");
    }
    return exam;
}

std::string encodeProject(const std::string& path, const work::Exam& exam,
                          const KnownReferences& known) {
    Json stacks = Json::array();
    std::string volumes;
    // An exam without any work still says which images it is of.
    const bool blank = std::ranges::none_of(exam.stacks, work::holdsAnything);
    for (const work::Work& work : exam.stacks) {
        if (blank ? !stacks.empty() : !holdsAnything(work)) continue;
        stacks.push_back(stackJson(work, known));
        const Extent& extent = work.stack ? work.stack->pixels.extent() : work.images.extent;
        appendSection(volumes, packVolume(work.mask, extent));
        appendSection(volumes, packVolume(work.labels, extent));
    }
    const Json manifest = Json::object(
        {{"input", placeJson(exam.input.empty() ? exam.place : placeOf(exam.input, path))},
         {"stacks", stacks},
         {"view", exam.view}});
    const std::string json = jsonText(manifest);
    std::string bytes(magic);
    bytes.resize(sectionsAt);
    io::storeBytes<std::uint32_t>(&bytes[versionAt], formatVersion);
    io::storeBytes<std::uint32_t>(&bytes[flagsAt], holdsPersonsWork(exam) ? readersWorkFlag : 0);
    appendSection(bytes, json);
    bytes += volumes;
    io::storeBytes(&bytes[checksumAt], io::checksum(std::string_view(bytes).substr(flagsAt)));
    // What could not be read again must not replace what can.
    withContext("cannot write " + path, [&] {
        examOf(manifest);
        checkManifestSize(json);
        checkProjectSize(bytes.size());
    });
    return bytes;
}

void writeProject(const std::string& path, const work::Exam& exam) {
    io::checkWritable(path);
    if (::access(path.c_str(), R_OK) == 0) refuseNewer(path, io::readFile(path, sectionsAt));
    io::writeFile(path, encodeProject(path, exam));
}

bool holdsReadersWork(const std::string& path) {
    if (::access(path.c_str(), F_OK) != 0) return false;
    return hasReadersFlag(readIntact(path));
}

}  // namespace myofield::project
