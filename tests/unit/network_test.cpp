#include "core/methods/network/network.hpp"

#include <zlib.h>

#include <QFloat16>
#include <QTemporaryDir>
#include <functional>

#include "checks/conformance/network_fixtures.hpp"
#include "core/base/json.hpp"
#include "tests/support/damage.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;

namespace {

constexpr network::Widths widths{16, 16, 32, 16, 16};

/// A model file, made with Qt's half precision rather than ours.
struct ModelFile {
    ModelFile() {
        header["__metadata__"] = {{"format", "myofield-unet-1"},
                                  {"name", "trial"},
                                  {"licence", "CC0"},
                                  {"spacing_mm", "1.25"},
                                  {"data", "made\x1b up"}};
        weights = network::makeWeights(widths, [&](const auto& name, network::Convolution& layer) {
            layer.weights =
                add(name + ".weight", {layer.outputs, layer.inputs, layer.side, layer.side});
            layer.biases = add(name + ".bias", {layer.outputs});
        });
        header["__metadata__"]["crc32"] =
            std::to_string(crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size()));
    }

    /// The values run through every finite half, of either sign.
    std::vector<float> add(const std::string& name, const std::vector<int>& shape) {
        std::size_t count = 1;
        for (const int side : shape) count *= side;
        header[name] = {{"dtype", "F16"},
                        {"shape", shape},
                        {"data_offsets", {data.size(), data.size() + 2 * count}}};
        std::vector<float> values(count);
        for (float& value : values) {
            const std::size_t turn = data.size() / 2;
            const auto bits = static_cast<std::uint16_t>(turn / 2 % 0x7C00 + turn % 2 * 0x8000);
            value = std::bit_cast<qfloat16>(bits);
            data.append(reinterpret_cast<const char*>(&bits), sizeof bits);
        }
        return values;
    }

    std::string bytes() const {
        const std::string text = header.dump();
        const std::uint64_t length = text.size();
        return std::string(reinterpret_cast<const char*>(&length), sizeof length) + text + data;
    }

    Json header;
    std::string data;
    network::Weights weights;
};

}  // namespace

class NetworkTest : public QObject {
    Q_OBJECT

    std::string path() const { return folder_.filePath("trial.safetensors").toStdString(); }

    std::shared_ptr<const network::Model> read(const std::string& bytes) const {
        test::overwrite(path(), bytes);
        return network::chooseModel(path());
    }

    void readChanged(const std::function<void(ModelFile&)>& change) const {
        ModelFile file = good_;
        change(file);
        read(file.bytes());
    }

    void readWith(const std::string& member, const std::string& key, const Json& value) const {
        readChanged([&](ModelFile& file) { file.header[member][key] = value; });
    }

    QTemporaryDir folder_;
    ModelFile good_;

private Q_SLOTS:
    void aModelFileIsReadExactly() {
        const auto model = read(good_.bytes());
        QCOMPARE(model->name(), "trial");
        QCOMPARE(model->licence(), "CC0");
        QCOMPARE(model->spacingMm(), 1.25);
        QCOMPARE(model->metadata().at("data"), "made? up");
        const auto same = [](const network::Convolution& a, const network::Convolution& b) {
            return a.weights == b.weights && a.biases == b.biases;
        };
        const network::Weights& got = model->weights();
        for (int l = 0; l < network::levels; ++l) {
            QCOMPARE(got.width(l), widths[l]);
            QVERIFY(same(got.down[l].first, good_.weights.down[l].first));
            QVERIFY(same(got.down[l].second, good_.weights.down[l].second));
            QVERIFY(same(got.down[l].mix, good_.weights.down[l].mix));
        }
        QVERIFY(same(got.up[1].reduce, good_.weights.up[1].reduce));
        QVERIFY(same(got.head, good_.weights.head));
    }

    void aModelNeedsNoLicence() {
        ModelFile file = good_;
        file.header["__metadata__"].erase("licence");
        QCOMPARE(read(file.bytes())->licence(), "");
    }

    void theDigestFollowsTheBytes() {
        const std::string digest = read(good_.bytes())->digest();
        QCOMPARE(digest.size(), 8U);
        QCOMPARE(read(good_.bytes())->digest(), digest);
        ModelFile other = good_;
        other.header["__metadata__"]["spacing_mm"] = "1.5";
        QVERIFY(read(other.bytes())->digest() != digest);
    }

    void aFileThatIsNoModelIsNamed() {
        VERIFY_ERROR(network::chooseModel(path() + "x"), "trial.safetensorsx: the model cannot be");
        VERIFY_ERROR(network::chooseModel(folder_.path().toStdString()), "directory");
        VERIFY_ERROR(network::chooseModel(""), "'auto', 'none' or a file");
        VERIFY_ERROR(read(""), "not a model in the safetensors format");
        VERIFY_ERROR(read("PK\3\4 as PyTorch saves it"), "not a model in the safetensors format");
        VERIFY_ERROR(read("version https://git-lfs.github.com/spec/v1\n"), "Git LFS");
        VERIFY_ERROR(readWith("__metadata__", "format", "pt"), "no Myofield model");
        VERIFY_ERROR(readWith("__metadata__", "format", "myofield-unet-2"), "myofield-unet-2");
    }

    void aDamagedModelIsRefused() {
        const std::string bytes = good_.bytes();
        VERIFY_ERROR(read(bytes.substr(0, 100)), "cut short");
        VERIFY_ERROR(read(bytes.substr(0, bytes.size() - 1)), "cut short");
        VERIFY_ERROR(readChanged([](ModelFile& file) { file.data[5000] ^= 1; }), "checksum");
        VERIFY_ERROR(readChanged([](ModelFile& file) { file.data[1] = 0x7C; }), "not finite");
        VERIFY_ERROR(readChanged([](ModelFile& file) { file.header.erase("up.2.first.bias"); }),
                     "no tensor up.2.first.bias");
        VERIFY_ERROR(readChanged([](ModelFile& file) { file.add("down.1.mix.bias", {16}); }),
                     "does not know, down.1.mix.bias");
        VERIFY_ERROR(readWith("head.bias", "dtype", "F32"), "must be F16");
        VERIFY_ERROR(readWith("head.bias", "shape", {5}), "shape [4], not [5]");
        VERIFY_ERROR(readWith("head.bias", "data_offsets", {-8, 0}), "damaged");
        VERIFY_ERROR(readWith("head.bias", "data_offsets", "0"), "damaged");
        VERIFY_ERROR(readWith("down.0.first.weight", "shape", {24, 1, 3, 3}), "multiples of 16");
        VERIFY_ERROR(readWith("__metadata__", "spacing_mm", "nan"), "spacing_mm");
        VERIFY_ERROR(readWith("__metadata__", "name", ""), "no 'name'");
    }

    void aChangedHeaderNeverCrashes() {
        const std::string bytes = good_.bytes();
        const std::string header = bytes.substr(0, bytes.size() - good_.data.size());
        const int refused = test::refusals(
            header, 100, [&](const std::string& changed) { read(changed + good_.data); });
        VERIFY_BETWEEN(refused, 50, 100);
    }

    void theShippedModelIsReadOnce() {
        QVERIFY(network::chooseModel("none") == nullptr);
        const auto model = network::chooseModel("auto");
        if (!model) QSKIP("this build has no model");
        QVERIFY(network::chooseModel("auto") == model);
        QVERIFY(model->metadata().contains("crc32"));
    }

    void imagesMustFitTheLevels() {
        const auto model = conformance::randomModel(widths, 1);
        RunControl control;
        for (const Extent extent : {Extent{24, 16}, Extent{16, 8}, Extent{0, 0}}) {
            VERIFY_ERROR(network::predict(*model, Volume<float>(extent), Backend::cpu(), control),
                         "multiples of 16");
        }
    }
};

QTEST_GUILESS_MAIN(NetworkTest)
#include "network_test.moc"
