#include <map>

#include "checks/conformance/shape_scene.hpp"
#include "core/base/contours.hpp"
#include "core/base/statistics.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/methods/wall/wall_search.hpp"
#include "tests/accuracy/held_out.hpp"

using namespace myofield;
using conformance::ShapeScene;
using shape::Structure;

namespace {

/// The middle one of the slices that hold the LV.
struct MidSlice {
    Stack stack;
    Mask labels;
    bool systole = false;
};

MidSlice readMidSlice(const std::string& stem, bool systole) {
    const Stack whole = io::readNifti(stem + ".nii.gz");
    const LabelVolume labels = io::readNiftiLabels(stem + "_seg.nii.gz");
    std::vector<int> slices;
    for (int slice = 0; slice < labels.slices(); ++slice) {
        if (countInside(maskOfLabel(labels.frame(slice), LvCavity)) > 0) slices.push_back(slice);
    }
    const int middle = slices.at(slices.size() / 2);
    MidSlice mid{{Volume<float>({labels.columns(), labels.rows()}),
                  Geometry::regular(whole.geometry.spacing, 1)},
                 Mask(labels.frame(middle)),
                 systole};
    mid.stack.pixels.setFrame(0, 0, whole.pixels.frame(middle));
    return mid;
}

/// The seed is the structure's deepest pixel.
ShapeScene sceneOf(const MidSlice& mid, Label label) {
    ShapeScene scene{{std::make_shared<Stack>(mid.stack)}, maskOfLabel(mid.labels, label)};
    const Image<float> depth = signedDistance(scene.truth);
    const std::ldiv_t deepest =
        std::ldiv(std::max_element(depth.begin(), depth.end()) - depth.begin(), depth.columns());
    scene.request.marks = {
        {.points = {{static_cast<double>(deepest.rem), static_cast<double>(deepest.quot)}}}};
    return scene;
}

/// A fifth of the wall, around `angle`, gets the value at that rank among the cavity's pixels.
MidSlice paintedAsBlood(MidSlice mid, double angle, double rank) {
    const ImagePoint centre = centroid(maskOfLabel(mid.labels, LvCavity)).value();
    std::vector<float> cavity;
    for (std::size_t i = 0; i < mid.labels.size(); ++i) {
        if (mid.labels[i] == LvCavity) cavity.push_back(mid.stack.pixels[i]);
    }
    const auto blood = static_cast<float>(quantile(cavity, rank));
    for (int y = 0; y < mid.labels.rows(); ++y) {
        for (int x = 0; x < mid.labels.columns(); ++x) {
            const double off = std::remainder(std::atan2(y - centre.y, x - centre.x) - angle,
                                              2 * std::numbers::pi);
            if (mid.labels(x, y) == LvMyocardium && std::abs(off) < std::numbers::pi / 5)
                mid.stack.pixels(x, y, 0) = blood;
        }
    }
    return mid;
}

double wallSearchDice(const ShapeScene& scene) {
    const Spacing spacing = scene.request.stack->geometry.spacing;
    const wall::Found found = wall::findWalls({scene.request.stack->pixels.frame(0), spacing},
                                              scene.request.marks[0].points[0]);
    Mask mask(scene.truth.columns(), scene.truth.rows());
    fillPolygon(found.walls.inner.contour(spacing), 1, mask);
    return dice(mask, scene.truth);
}

}  // namespace

class ShapeAccuracyTest : public QObject {
    Q_OBJECT

    Backend backend_ = Backend::select(BackendChoice::Auto);
    std::vector<MidSlice> whole_;
    std::vector<MidSlice> painted_;

    /// Prints the figures and returns the mean.
    double score(const char* title, const std::vector<MidSlice>& slices, Label label,
                 const std::function<double(const ShapeScene&)>& diceOfScene) {
        std::vector<double> all;
        std::map<bool, std::vector<double>> byPhase;
        for (const MidSlice& mid : slices) {
            if (countInside(maskOfLabel(mid.labels, label)) == 0) continue;
            all.push_back(diceOfScene(sceneOf(mid, label)));
            byPhase[mid.systole].push_back(all.back());
        }
        qInfo("%s: %zu slices, mean %.3f (ED %.3f, ES %.3f), median %.3f, least %.2f", title,
              all.size(), mean(all), mean(byPhase[false]), mean(byPhase[true]), median(all),
              quantile(all, 0));
        return mean(all);
    }

    /// A refusal scores 0.
    auto fitting(const shape::MethodOptions& options) {
        return [this, options](const ShapeScene& scene) {
            double overlap = 0;
            test::errorOf([&] { overlap = diceOf(fitScene(scene, options, backend_), scene); });
            return overlap;
        };
    }

private Q_SLOTS:
    void initTestCase() {
        SKIP_WITHOUT_DATA("acdc");
        for (const QString& patient : test::heldOutFolders()) {
            for (const bool systole : {false, true}) {
                whole_.push_back(
                    readMidSlice((patient + (systole ? "/ES" : "/ED")).toStdString(), systole));
                for (const double rank : {0.5, 0.8}) {
                    constexpr double goldenAngle = 2.39996;
                    painted_.push_back(paintedAsBlood(
                        whole_.back(), goldenAngle * static_cast<double>(painted_.size()), rank));
                }
            }
        }
    }

    void bridgesAPaintedWall() {
        const double plain = score("wall search alone", painted_, LvCavity, wallSearchDice);
        VERIFY_BETWEEN(score("pattern", painted_, LvCavity, fitting({})),
                       std::max(0.88, plain + 0.03), 1);
        VERIFY_BETWEEN(score("genetic", painted_, LvCavity, fitting({{shape::Optimizer::Genetic}})),
                       0.88, 1);
    }

    void publishedFormBridgesIt() {
        VERIFY_BETWEEN(score("published", painted_, LvCavity,
                             fitting({{.form = shape::Form::Published, .starts = 1}})),
                       0.85, 1);
    }

    void findsTheLeftVentricle() {
        VERIFY_BETWEEN(score("LV cavity", whole_, LvCavity, fitting({})), 0.9, 1);
        VERIFY_BETWEEN(
            score("myocardium", whole_, LvMyocardium, fitting({{}, Structure::Myocardium})), 0.72,
            1);
    }

    void findsTheRightVentricle() {
        VERIFY_BETWEEN(score("RV cavity", whole_, RvCavity, fitting({{}, Structure::RvCavity})),
                       0.63, 1);
    }
};

QTEST_GUILESS_MAIN(ShapeAccuracyTest)
#include "shape_test.moc"
