// Each case is well enough formed to reach the code behind the parser. It must give an Error, or
// something that the rest of the program can use.
#include <QJsonArray>
#include <QJsonDocument>
#include <QTemporaryDir>

#include <cfloat>

#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/work/pipeline.hpp"
#include "core/work/project/project.hpp"
#include "tests/support/damage.hpp"
#include "tests/support/project_bytes.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::test;

namespace {

/// MYOFIELD_FUZZ_SEED explores other cases.
QRandomGenerator seededRandom() {
    return QRandomGenerator(qEnvironmentVariableIntValue("MYOFIELD_FUZZ_SEED"));
}

template <class T>
T oneOf(QRandomGenerator& random, std::initializer_list<T> choices) {
    return choices.begin()[random.generate() % choices.size()];
}

double awkwardNumber(QRandomGenerator& random) {
    return oneOf<double>(random, {0,
                                  1,
                                  2,
                                  3,
                                  4,
                                  7,
                                  8,
                                  16,
                                  64,
                                  -1,
                                  0.5,
                                  -0.0,
                                  1e-3,
                                  1e-7,
                                  1e-40,
                                  255,
                                  352,
                                  1536,
                                  9999,
                                  32767,
                                  -32768,
                                  1e6,
                                  -1e6,
                                  2147483647.0,
                                  -2147483648.0,
                                  4e9,
                                  1e19,
                                  3e38,
                                  DBL_MAX,
                                  NAN,
                                  INFINITY});
}

/// Changes, removes or repeats one value somewhere within `value`.
QJsonValue mutated(const QJsonValue& value, QRandomGenerator& random) {
    const bool descend = random.bounded(12) > 0;
    const int action = random.bounded(12);
    if (QJsonObject object = value.toObject(); descend && !object.isEmpty()) {
        const QString key = object.keys()[random.bounded(object.size())];
        object.insert(key, action == 0 ? QJsonValue::Undefined : mutated(object[key], random));
        return object;
    }
    if (QJsonArray array = value.toArray(); descend && !array.isEmpty()) {
        const qsizetype at = random.bounded(array.size());
        if (action == 0) array.removeAt(at);
        if (action == 1) array.append(array.at(at));
        if (action > 1) array[at] = mutated(array[at], random);
        return array;
    }
    if (action < (value.isString() ? 2 : 9)) return awkwardNumber(random);
    return oneOf<QJsonValue>(random, {{},
                                      true,
                                      "",
                                      "*",
                                      "outline",
                                      "keep-out",
                                      "background",
                                      "lv",
                                      "myocardium",
                                      "<b>\x1b",
                                      QJsonArray(),
                                      QJsonObject(),
                                      QJsonArray{QJsonArray{1, 2}}});
}

/// `count` fields of one type in a NIfTI header.
struct Fields {
    std::size_t at;
    std::size_t count;
    char type;  ///< Byte, Short, Int, Long, Float or Double
};

struct NiftiFile {
    std::string bytes;
    std::vector<Fields> fields;

    static std::size_t widthOf(char type) {
        return std::array{1, 2, 4, 8, 4, 8}[std::string_view("BSILFD").find(type)];
    }
    void put(std::size_t at, char type, double value) {
        const auto whole = std::abs(value) < 9e18 ? static_cast<std::int64_t>(value) : INT64_MIN;
        const float single = std::abs(value) > FLT_MAX ? INFINITY : static_cast<float>(value);
        const void* source = &whole;
        if (type == 'F') source = &single;
        if (type == 'D') source = &value;
        std::memcpy(&bytes[at], source, widthOf(type));
    }
    void mutate(QRandomGenerator& random) {
        const Fields& group = fields[random.generate() % fields.size()];
        put(group.at + random.generate() % group.count * widthOf(group.type), group.type,
            awkwardNumber(random));
    }
    void swapByteOrder() {
        for (const auto& [first, count, type] : fields) {
            for (char* at = &bytes[first]; at < &bytes[first + count * widthOf(type)];
                 at += widthOf(type)) {
                std::reverse(at, at + widthOf(type));
            }
        }
    }
};

/// Oblique, with uneven gaps and so with an extension, and with room for wider samples.
NiftiFile nifti1() {
    Geometry geometry{{1.5, 1.25, 8}, {0.8, 0.6, 0}, {0, 0, -1}, {}, true};
    for (const double depth : {0, 8, 24})
        geometry.origins.push_back(PatientPoint{1, 2, 3} + depth * geometry.normal());
    return {io::encodeNifti(".nii", LabelVolume({4, 3, 3, 2}), geometry) + std::string(4000, '\1'),
            {{0, 1, 'I'},
             {40, 8, 'S'},
             {68, 3, 'S'},
             {76, 8, 'F'},
             {108, 3, 'F'},
             {123, 1, 'B'},
             {252, 2, 'S'},
             {256, 6, 'F'},
             {280, 12, 'F'},
             {348, 1, 'B'},
             {352, 2, 'I'}}};
}

NiftiFile nifti2() {
    NiftiFile file{std::string(4544, '\0'),
                   {{0, 1, 'I'},
                    {12, 2, 'S'},
                    {16, 8, 'L'},
                    {104, 8, 'D'},
                    {168, 1, 'L'},
                    {176, 2, 'D'},
                    {344, 2, 'I'},
                    {352, 6, 'D'},
                    {400, 12, 'D'},
                    {500, 2, 'I'}}};
    const std::vector<std::vector<double>> values{{540},
                                                  {4, 16},
                                                  {4, 4, 3, 3, 2},
                                                  {1, 1.5, 1.25, 8, 40},
                                                  {544},
                                                  {2, 1},
                                                  {1, 1},
                                                  {0.1, 0.2, 0.3, 5},
                                                  {1.5, 0, 0, 1, 0, 1.25, 0, 2, 0, 0, 8, 3},
                                                  {18}};
    for (std::size_t group = 0; group < values.size(); ++group) {
        auto [at, count, type] = file.fields[group];
        for (const double value : values[group])
            file.put(std::exchange(at, at + file.widthOf(type)), type, value);
    }
    file.bytes.replace(4, 3, "n+2");
    return file;
}

bool usable(const Stack& stack) {
    const Geometry& geometry = stack.geometry;
    const auto placed = [&](const PatientPoint& origin) {
        return std::isfinite(length(origin - PatientPoint()));
    };
    return geometry.spacing.x > 0 && geometry.spacing.y > 0 && geometry.spacing.z > 0 &&
           std::isfinite(geometry.spacing.x * geometry.spacing.y * geometry.spacing.z) &&
           std::isfinite(length(geometry.normal())) &&
           std::ssize(geometry.origins) == stack.pixels.slices() &&
           std::all_of(geometry.origins.begin(), geometry.origins.end(), placed);
}

}  // namespace

class FuzzTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    const std::string path_ = folder_.filePath("case").toStdString();
    const study::Phantom phantom_ = study::makePhantom({.size = 32, .slices = 3, .phases = 2});

    std::string goodManifest() const {
        work::Work work{.stack = phantom_.stack};
        const std::vector<ImagePoint> triangle{{10, 10}, {20, 11}, {15, 20}};
        work.marks = {{Mark::Kind::Seed, 1, 0, {{1.5, 2}}}, {Mark::Kind::Outline, 0, 1, triangle}};
        work.lv = {phantom_.lvSeed, phantom_.seedSlice};
        work.rv = {phantom_.rvSeed, phantom_.seedSlice};
        work.strokes = {{LvCavity, {Mark::Kind::Grow, 1, 0, triangle, 2}},
                        {RvCavity, {Mark::Kind::KeepOut, 1, 1, {{3, 1}}, 4}}};
        work.makers[{Structure::Lv, {0, 1}}] = work::Maker::Person;
        work.accepted = {{Structure::Rv, {1, 1}}};
        work.doubts = {{Structure::Rv, {1, 1}, 2, {"the area jumps"}}};
        work.settings = {.esPhase = 1, .heightCm = 171.5, .weightKg = 70};
        work.parameters["analysis"] = analysis::parameters().defaults().toJson();
        return manifestOf(project::encodeProject(path_, {{work}, "cine.nii"}));
    }
    std::string labelBytes() const { return {phantom_.labels.begin(), phantom_.labels.end()}; }
    work::Exam read(const std::string& bytes) const {
        overwrite(path_, bytes);
        return project::readProject(path_);
    }

private Q_SLOTS:
    void niftiHeaders() {
        QRandomGenerator random = seededRandom();
        for (const NiftiFile& good : {nifti1(), nifti2()}) {
            constexpr int trials = 3000;
            int loaded = 0;
            for (int trial = 0; trial < trials; ++trial) {
                NiftiFile file = good;
                for (int change = 0; change < trial % 5; ++change) file.mutate(random);
                if (trial % 3 == 0) file.swapByteOrder();
                overwrite(path_, trial % 4 == 0 ? io::gzipped(file.bytes) : file.bytes);
                try {
                    const Stack stack = io::readNifti(path_);
                    QVERIFY2(usable(stack), qPrintable(QString("trial %1").arg(trial)));
                    io::encodeNifti(".nii", stack.pixels, stack.geometry);
                    ++loaded;
                } catch (const Error& error) {
                    QVERIFY2(trial % 5 != 0, error.what());  // those were left whole
                }
            }
            VERIFY_BETWEEN(loaded, 0.4 * trials, 0.9 * trials);
        }
    }

    void projectValues() {
        QRandomGenerator random = seededRandom();
        const QJsonValue good = QJsonDocument::fromJson(goodManifest().c_str()).object();
        const std::string labels = io::deflated(labelBytes());
        constexpr int trials = 3000;
        int loaded = 0;
        int analysed = 0;
        for (int trial = 0; trial < trials; ++trial) {
            QJsonValue manifest = good;
            for (int change = 0; change <= trial % 3; ++change)
                manifest = mutated(manifest, random);
            const std::string json = QJsonDocument(manifest.toObject()).toJson().toStdString();
            work::Exam exam;
            try {
                exam = read(projectOf(json, "", labels));
            } catch (const Error&) {
                continue;
            }
            read(project::encodeProject(path_, exam));  // what opens can be saved, and opens again
            if (++loaded % 8 != 0 || !attachImages(exam, {{phantom_.stack}}, "")) continue;
            try {
                pipeline::label(exam.stacks[0], true, Backend::cpu(1));
                report::compile(exam.stacks[0], false, Backend::cpu(1));
                ++analysed;
            } catch (const Error&) {
                continue;
            }
        }
        VERIFY_BETWEEN(loaded, 0.1 * trials, 0.9 * trials);
        QVERIFY(analysed > 20);
    }

    void projectText() {
        const int refused = refusals(
            goodManifest(), 1500, [&](const std::string& json) { read(projectOf(json, "", "")); });
        VERIFY_BETWEEN(refused, 500, 1499);
    }

    void projectLabels() {
        const std::string json = goodManifest();
        const int refused = refusals(labelBytes(), 300, [&](const std::string& voxels) {
            const work::Work work =
                read(projectOf(json, io::deflated(voxels), io::deflated(voxels))).stacks.at(0);
            QVERIFY(*std::max_element(work.labels.begin(), work.labels.end()) <= LvCavity);
        });
        VERIFY_BETWEEN(refused, 100, 299);
        for (const std::string& voxels : {labelBytes() + '\0', labelBytes().substr(1)}) {
            VERIFY_ERROR(read(projectOf(json, "", io::deflated(voxels))), "damaged");
        }
    }
};

QTEST_GUILESS_MAIN(FuzzTest)
#include "fuzz_test.moc"
