// A safetensors file is the length of its header in eight bytes, the header in JSON, and the data.
#include <fmt/format.h>
#include <zlib.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/base/printable.hpp"
#include "core/methods/network/model.hpp"

namespace myofield::network {
namespace {

static_assert(std::endian::native == std::endian::little, "as safetensors files are");

constexpr std::string_view modelFormat = "myofield-unet-1";
/// A model with this many channels at every level takes about 100 MB.
constexpr int widestLevel = 512;
constexpr std::uintmax_t largestModelBytes = std::uintmax_t{128} << 20;

std::string modelBytes(const std::filesystem::path& path) {
    std::error_code problem;
    const std::uintmax_t size = std::filesystem::file_size(path, problem);
    if (problem) fail("the model cannot be read: ", problem.message());
    if (size > largestModelBytes) fail("it is too large to be a Myofield model");
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        fail("the model cannot be read: ", std::generic_category().message(errno));
    }
    return bytes;
}

unsigned long checksumOf(std::string_view bytes) {
    return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// For finite values. Moved into a float's fields, a half is only 2^112 too small.
float floatOfHalf(std::uint16_t half) {
    constexpr std::uint32_t smallestNormal = 0x400;
    const std::uint32_t size = half & 0x7FFFU;
    const float value = size < smallestNormal ? static_cast<float>(size) * 0x1p-24F
                                              : std::bit_cast<float>(size << 13) * 0x1p112F;
    return size == half ? value : -value;
}

class TensorFile {
public:
    explicit TensorFile(std::string_view bytes) {
        if (bytes.starts_with("version https://git-lfs")) {
            fail("it is a Git LFS pointer, not the model itself");
        }
        std::uint64_t length = 0;
        if (bytes.size() <= sizeof length || bytes[sizeof length] != '{') {
            fail("it is not a model in the safetensors format");
        }
        std::memcpy(&length, bytes.data(), sizeof length);
        bytes.remove_prefix(sizeof length);
        if (length > bytes.size()) fail("the model is cut short");
        header_ =
            withContext("the model is damaged", [&] { return parseJson(bytes.substr(0, length)); });
        data_ = bytes.substr(length);
    }

    std::string_view data() const { return data_; }

    Model::Metadata metadata() const {
        Model::Metadata texts;
        const Json* all = memberOf(header_, "__metadata__");
        if (all == nullptr) return texts;
        for (const auto& item : all->items()) {
            texts[printable(item.key())] = printable(item.value().get<std::string>());
        }
        return texts;
    }

    int outputsOf(const std::string& name) const {
        return wholeNumber(entry(name).at("shape").at(0));
    }

    std::vector<float> take(const std::string& name, const std::vector<int>& shape) {
        const Json& tensor = entry(name);
        const auto type = tensor.at("dtype").get<std::string>();
        if (type != "F16") fail("the model's ", name, " must be F16, not ", printable(type));
        if (tensor.at("shape") != Json(shape)) {
            fail("the model's ", name, " must have the shape ", Json(shape).dump(), ", not ",
                 printable(tensor.at("shape").dump()));
        }
        int count = 1;
        for (const int side : shape) count *= side;
        const std::int64_t begin = wholeNumber(tensor.at("data_offsets").at(0));
        const std::int64_t end = wholeNumber(tensor.at("data_offsets").at(1));
        std::uint16_t half = 0;
        if (begin < 0 || end - begin != count * std::int64_t{sizeof half}) {
            fail("the model is damaged: the place of ", name, " does not fit its shape");
        }
        if (end > std::ssize(data_)) fail("the model is cut short");
        std::vector<float> values(count);
        for (int i = 0; i < count; ++i) {
            std::memcpy(&half, data_.data() + begin + i * sizeof half, sizeof half);
            constexpr unsigned exponent = 0x7C00;
            if ((half & exponent) == exponent) fail("the model's ", name, " is not finite");
            values[i] = floatOfHalf(half);
        }
        header_.erase(name);
        return values;
    }

    /// A layer that we would skip means that the file was made for another network.
    void checkAllTaken() const {
        for (const auto& item : header_.items()) {
            if (item.key() == "__metadata__") continue;
            fail("the model has a tensor that Myofield does not know, ", printable(item.key()));
        }
    }

private:
    const Json& entry(const std::string& name) const {
        const Json* found = memberOf(header_, name);
        if (found == nullptr) fail("the model has no tensor ", name);
        return *found;
    }

    Json header_;
    std::string_view data_;
};

Widths widthsIn(const TensorFile& file) {
    Widths widths{};
    for (int level = 0; level < levels; ++level) {
        const int width = file.outputsOf(concat("down.", level, ".first.weight"));
        if (width <= 0 || width % widthMultiple != 0 || width > widestLevel) {
            fail("the model's widths must be multiples of ", widthMultiple, " up to ", widestLevel,
                 ", not ", width);
        }
        widths[level] = width;
    }
    return widths;
}

std::shared_ptr<const Model> parseModel(std::string_view bytes) {
    TensorFile file(bytes);
    Model::Metadata metadata = file.metadata();
    const std::string format = metadata["format"];
    if (!format.starts_with("myofield-")) fail("it is a safetensors file, but no Myofield model");
    if (format != modelFormat) {
        fail("the model's format is ", format, ", and this Myofield reads ", modelFormat);
    }
    Weights weights = makeWeights(widthsIn(file), [&](const std::string& name, Convolution& layer) {
        layer.weights =
            file.take(name + ".weight", {layer.outputs, layer.inputs, layer.side, layer.side});
        layer.biases = file.take(name + ".bias", {layer.outputs});
    });
    file.checkAllTaken();
    const auto stored = metadata.find("crc32");
    if (stored != metadata.end() && stored->second != std::to_string(checksumOf(file.data()))) {
        fail("the model is damaged: its weights do not match their checksum");
    }
    return std::make_shared<const Model>(std::move(weights), std::move(metadata),
                                         fmt::format("{:08x}", checksumOf(bytes)));
}

}  // namespace

std::shared_ptr<const Model> readModel(const std::filesystem::path& path) {
    return withContext(path.string(), [&] {
        try {
            return parseModel(modelBytes(path));
        } catch (const Json::exception&) {
            fail("the model is damaged: its header does not describe tensors");
        }
    });
}

}  // namespace myofield::network
