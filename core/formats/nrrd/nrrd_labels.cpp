#include "core/formats/nrrd/nrrd_labels.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/error.hpp"
#include "core/base/printable.hpp"
#include "core/formats/files/compression.hpp"

// Teem, the format's own library, opens any file that a header names and keeps its errors in a
// global. Labels need only a small part of the format.
namespace myofield::io {
namespace {

/// Both the fields ("name: value") and the writer's own pairs ("name:=value").
class NrrdHeader {
public:
    /// Leaves the data in `bytes`.
    explicit NrrdHeader(std::string_view& bytes) {
        for (;;) {
            const std::size_t end = bytes.find('\n');
            if (end == std::string::npos) fail("it is truncated, or its data is in another file");
            std::string_view line = bytes.substr(0, end);
            bytes.remove_prefix(end + 1);
            if (line.ends_with('\r')) line.remove_suffix(1);
            if (line.empty()) return;
            const std::size_t colon = line.find(':');
            if (line.starts_with('#') || colon == std::string::npos) continue;
            fields_.emplace(line.substr(0, colon), line.substr(std::min(colon + 2, line.size())));
        }
    }

    bool has(const std::string& name) const { return fields_.contains(name); }
    std::string text(const std::string& name) const { return has(name) ? fields_.at(name) : ""; }
    int whole(const std::string& name, int otherwise) const {
        return has(name) ? wholeOf(text(name), name) : otherwise;
    }
    static int wholeOf(const std::string& text, const std::string& name) {
        const double number = parseNumber(text).value_or(-1);
        if (!(number >= 0 && number <= UINT16_MAX))
            fail("it is damaged: its ", name, " is not valid");
        return static_cast<int>(number);
    }

    /// Of "none (1,0,0) (0,1,0)", in LPS.
    std::vector<std::optional<Vector3>> vectors(const std::string& name) const {
        const std::string space = lowerCase(text("space"));
        const Vector3 signs{
            space.starts_with('r') ? -1.0 : 1.0,
            space == "ras" || space == "las" || space.find("anterior") != std::string::npos ? -1.0
                                                                                            : 1.0,
            1};
        std::string all = text(name);
        std::erase(all, ' ');
        std::vector<std::optional<Vector3>> found;
        for (std::string_view rest = all; !rest.empty();) {
            if (rest.starts_with("none")) {
                found.emplace_back();
                rest.remove_prefix(4);
                continue;
            }
            const std::size_t end = rest.find(')');
            std::vector<double> parts;
            if (rest.starts_with('(') && end != std::string::npos) {
                for (const std::string& part : split(rest.substr(1, end - 1), ',')) {
                    parts.push_back(parseNumber(part).value_or(NAN));
                }
            }
            constexpr double beyondAnyScanner = 1e6;
            if (parts.size() != 3 || !(length({parts[0], parts[1], parts[2]}) < beyondAnyScanner)) {
                fail("it is damaged: its ", name, " is not valid");
            }
            found.emplace_back(Vector3{signs.x * parts[0], signs.y * parts[1], signs.z * parts[2]});
            rest.remove_prefix(end + 1);
        }
        return found;
    }

private:
    std::map<std::string, std::string> fields_;
};

class NrrdSamples {
public:
    NrrdSamples(const NrrdHeader& header, std::string_view data, std::size_t count)
        : bigEndian_(header.text("endian") == "big") {
        const std::string type = header.text("type");
        const auto says = [&](const char* word) { return type.find(word) != std::string::npos; };
        real_ = type == "float" || type == "double";
        width_ = says("char") || says("int8")                        ? 1
                 : says("short") || says("int16")                    ? 2
                 : says("long") || says("int64") || type == "double" ? 8
                                                                     : 4;
        if (width_ == 4 && !real_ && !says("int"))
            fail("its type '", printable(type), "' is not supported");
        const std::string encoding = header.text("encoding");
        if (header.has("data file") || header.has("datafile") || header.whole("byte skip", 0) > 0 ||
            header.whole("line skip", 0) > 0) {
            fail("its data does not follow its header: save it as a single .nrrd file");
        }
        if (encoding == "gzip" || encoding == "gz") {
            bytes_ = gunzipped(data, count * width_);
        } else if (encoding == "raw") {
            if (data.size() < count * width_) fail("it is truncated");
            bytes_ = data;
        } else {
            fail("its encoding '", printable(encoding),
                 "' is not supported: save it raw or gzipped");
        }
    }

    std::uint16_t operator[](std::size_t index) const {
        std::uint64_t bits = 0;
        for (int i = 0; i < width_; ++i) {
            const int byte = bigEndian_ ? i : width_ - 1 - i;
            bits = bits << 8 | static_cast<std::uint8_t>(bytes_[index * width_ + byte]);
        }
        if (bits == 0) return 0;
        if (!real_) return wholeLabel(static_cast<double>(bits));
        return wholeLabel(width_ == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                      : std::bit_cast<double>(bits));
    }

private:
    std::string bytes_;
    int width_ = 1;
    bool real_ = false;
    bool bigEndian_;
};

/// The array's size and place, and how far apart its samples are along x, y, z and the fourth axis.
std::array<std::size_t, 4> layOutNrrd(const NrrdHeader& header, ForeignLabels& labels) {
    const std::vector<std::string> sizes = split(header.text("sizes"), ' ');
    const std::vector<std::optional<Vector3>> steps = header.vectors("space directions");
    const std::vector<std::optional<Vector3>> origin = header.vectors("space origin");
    std::vector<Vector3> axes;
    for (const std::optional<Vector3>& step : steps) {
        if (step) axes.push_back(*step);
    }
    if (axes.size() != 3 || steps.size() != sizes.size() || sizes.size() > 4) {
        fail("it does not have three axes in space, and at most one other");
    }
    if (!(std::abs(dot(cross(axes[0], axes[1]), axes[2])) > 1e-6))
        fail("it is damaged: its voxels have no size");
    std::array<int, 4> counts{1, 1, 1, 1};
    std::array<std::size_t, 4> strides{};
    std::size_t stride = 1;
    for (std::size_t i = 0, inSpace = 0; i < sizes.size(); ++i) {
        const std::size_t axis = steps[i] ? inSpace++ : 3;
        counts[axis] = NrrdHeader::wholeOf(sizes[i], "size");
        strides[axis] = stride;
        stride *= counts[axis];
    }
    labels.extent = checkedExtent(counts[0], counts[1], counts[2], counts[3]);
    Geometry& geometry = labels.geometry.emplace();
    geometry.xDirection = normalised(axes[0]);
    geometry.yDirection = normalised(axes[1]);
    geometry.spacing = {length(axes[0]), length(axes[1]),
                        std::abs(dot(axes[2], geometry.normal()))};
    geometry.oriented = header.has("space") && !origin.empty();
    const PatientPoint first =
        PatientPoint{} + (origin.empty() ? Vector3{} : origin[0].value_or(Vector3{}));
    for (int slice = 0; slice < counts[2]; ++slice)
        geometry.origins.push_back(first + slice * axes[2]);
    return strides;
}

/// From "...TerminologyEntry:context~category~SCT^87878005^Left ventricle~modifier~...".
std::optional<SegmentCode> codeInTags(const std::string& tags) {
    const std::size_t start = tags.find("TerminologyEntry:");
    if (start == std::string::npos) return std::nullopt;
    const std::vector<std::string> parts = split(tags.substr(start), '~');
    if (parts.size() < 4) return std::nullopt;
    const std::vector<std::string> type = split(parts[2], '^');
    const std::string modifier = split(parts[3], '^').back();
    if (type.size() != 3) return std::nullopt;
    return SegmentCode{type[1], printable(modifier.empty() ? type[2] : type[2] + ", " + modifier)};
}

}  // namespace

bool looksLikeNrrd(std::string_view start) {
    return start.starts_with("NRRD000");
}

ForeignLabels readNrrdLabels(std::string_view bytes) {
    const NrrdHeader header(bytes);
    ForeignLabels labels;
    const std::array<std::size_t, 4> strides = layOutNrrd(header, labels);
    const Extent stored = labels.extent;
    const NrrdSamples samples(header, bytes, stored.size());

    const auto key = [](int segment, const char* name) {
        return concat("Segment", segment, '_', name);
    };
    int segments = 0;
    while (segments < UINT16_MAX &&
           (header.has(key(segments, "ID")) || header.has(key(segments, "Name"))))
        ++segments;
    const bool layered = segments > 0 && stored.phases > 1;
    if (layered) labels.extent.phases = 1;
    std::map<std::pair<int, int>, int> numbers;  // by layer and stored value
    std::vector<int> numberOfSegment(segments);
    for (int segment = 0; segment < segments; ++segment) {
        // Before Slicer 4.11 each segment had a layer of its own, in which it was 1.
        const int value = header.whole(key(segment, "LabelValue"), 1);
        numberOfSegment[segment] = layered ? segment + 1 : value;
        numbers[{header.whole(key(segment, "Layer"), segment), value}] = numberOfSegment[segment];
    }

    Image<std::uint16_t> frame(stored.columns, stored.rows);
    for (int layer = 0; layer < stored.phases; ++layer) {
        for (int slice = 0; slice < stored.slices; ++slice) {
            for (int y = 0; y < stored.rows; ++y) {
                const std::size_t row = y * strides[1] + slice * strides[2] + layer * strides[3];
                for (int x = 0; x < stored.columns; ++x) {
                    std::uint16_t& value = frame(x, y) = samples[row + x * strides[0]];
                    if (value == 0 || !layered) continue;
                    const auto number = numbers.find({layer, value});
                    value = number != numbers.end() ? number->second : 0;
                }
            }
            labels.addSlice(slice, layered ? 0 : layer, frame);
        }
    }
    for (int segment = 0; segment < segments; ++segment) {
        const auto named = labels.names.find(numberOfSegment[segment]);
        if (named == labels.names.end()) continue;
        named->second = printable(header.text(key(segment, "Name")));
        if (const auto code = codeInTags(header.text(key(segment, "Tags"))))
            labels.codes[named->first] = *code;
    }
    return labels;
}

}  // namespace myofield::io
