#include <QTemporaryDir>

#include <myofield/myofield.hpp>

#include "core/base/json.hpp"
#include "core/base/masks.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;

/// The installed header, through the shared library.
class LibraryTest : public QObject {
    Q_OBJECT

    const study::Phantom phantom_ = study::makePhantom({.size = 128, .slices = 10, .phases = 8});
    const Extent extent_ = phantom_.labels.extent();
    const Spacing spacing_ = phantom_.stack->geometry.spacing;
    const api::Cine cine_ =
        api::Cine::fromPixels({128, 128, 10, 8}, {spacing_.x, spacing_.y, spacing_.z},
                              {phantom_.stack->pixels.data(), extent_.size()});
    const api::Point seed_{phantom_.lvSeed.x, phantom_.lvSeed.y, phantom_.seedSlice};
    const std::span<const std::uint8_t> truth_{phantom_.labels.data(), extent_.size()};

private Q_SLOTS:
    void analysisAgreesWithTheTrueLabels() {
        const api::Analysis found = api::analyze(cine_, {.lv = seed_, .model = "none"});
        const api::Analysis given = api::measure(cine_, truth_, {.strain = false});
        VERIFY_NEAR(found.lv.efPercent.value(), given.lv.efPercent.value(), 4);
        VERIFY_NEAR(found.lv.edvMl / given.lv.edvMl, 1, 0.05);
        VERIFY_BETWEEN(found.circumferentialStrainPercent.value(), -30, -8);
        QVERIFY(!given.circumferentialStrainPercent);
        const Json report = parseJson(found.json);
        QVERIFY(found.usable && report["usable"] == true && report["model"] == found.model);
        QCOMPARE(found.lv.efInterval.has_value(), report["lv"]["ef_interval"].is_array());
        QCOMPARE(given.model, "imported");
    }

    void labelsComeBackFromTheirFile() {
        const QTemporaryDir folder;
        const std::string path = folder.filePath("labels.nii.gz").toStdString();
        cine_.writeLabels(path, truth_);
        QVERIFY(io::readNiftiLabels(path) == phantom_.labels);
        const api::Cine opened = api::Cine::open(path);
        QVERIFY(opened.size() == cine_.size());
        VERIFY_NEAR(opened.spacingMm()[2], spacing_.z, 1e-4);
        VERIFY_ERROR(opened.writeLabels(path, truth_), "it is the input");
        VERIFY_ERROR(api::Cine::open(path, 1), "no stack 1");
        VERIFY_ERROR(api::Cine::open(path, -1), "no stack -1");
        cine_.writeLabels(path, truth_.first(extent_.onePhase().size()));
        QCOMPARE(io::readNiftiLabels(path).phases(), 1);
    }

    void aSeedGrowsIntoTheCavity() {
        const api::Segmentation grown = api::segment(cine_, {seed_});
        QVERIFY(grown.converged);
        const auto cavity = phantom_.labels.frame(seed_.slice);
        const auto area = static_cast<double>(std::count(cavity.begin(), cavity.end(), LvCavity));
        VERIFY_NEAR(static_cast<double>(std::count(grown.mask.begin(), grown.mask.end(), 1)) / area,
                    1, 0.1);
    }

    void theWallMovesInwardsInSystole() {
        const api::Motion motion = api::track(cine_, {.compute = {api::Compute::Backend::Cpu, 2}});
        auto [x, y] = nearestPixel(phantom_.lvSeed);
        while (phantom_.labels(x, y, seed_.slice) == LvCavity) ++x;
        QCOMPARE(motion.x[extent_.index(x, y, seed_.slice, 0)], 0.0F);
        VERIFY_BETWEEN(motion.x[extent_.index(x, y, seed_.slice, 3)] * spacing_.x, -15, -2);
    }

    void badArgumentsNameTheirCause() {
        const std::vector<float> pixels{0, 1, 2, NAN};
        VERIFY_ERROR(api::Cine::fromPixels({3, 3}, {1, 1, 1}, pixels), "4 pixels");
        VERIFY_ERROR(api::Cine::fromPixels({2, 2}, {1, 0, 1}, pixels), "spacing");
        VERIFY_ERROR(api::Cine::fromPixels({2, 2}, {1, 1, 1}, pixels), "finite");
        VERIFY_ERROR(api::measure(cine_, truth_.first(7)), "7 labels");
        VERIFY_ERROR(api::measure(cine_, std::vector<std::uint8_t>(extent_.size(), 9)), "is 9");
        VERIFY_ERROR(api::segment(cine_, {seed_}, {.method = "guess"}), "phase-field");
        VERIFY_ERROR(api::segment(cine_, {seed_}, {.parameters = {{"nonsense", "1"}}}), "nonsense");
        VERIFY_ERROR(api::track(cine_, {.referencePhase = 8}), "phase");
    }
};

QTEST_GUILESS_MAIN(LibraryTest)
#include "library_test.moc"
