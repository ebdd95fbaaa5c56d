#include "core/heart/phantom/exam_phantom.hpp"

#include <numbers>

#include "core/base/text.hpp"
#include "core/compute/parallel.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/heart/phantom/phantom_tissue.hpp"
#include "core/heart/phantom/whole_heart.hpp"

namespace myofield::study {
namespace {

constexpr double sliceThicknessMm = 7;
constexpr int thicknessLayers = 3;
constexpr double oneDegree = std::numbers::pi / 180;

/// Numbers from -1 to 1 that depend on the key alone.
struct Dice {
    std::uint64_t key = 0;
    double operator()() { return static_cast<double>(scrambled(key++) & 0xffff) / 32768 - 1; }
};

/// Where the WholeHeart's coordinates lie in the patient.
struct HeartPose {
    PatientPoint apex;
    Vector3 x;
    Vector3 y;
    Vector3 z;

    Vector3 toHeart(PatientPoint point) const {
        return {dot(point - apex, x), dot(point - apex, y), dot(point - apex, z)};
    }
};

/// One slice, as it was planned and as the patient's breath then shifted it.
struct Acquisition {
    Stack* stack = nullptr;
    int slice = 0;
    Vector3 shift;
    LabelVolume* labels = nullptr;
};

struct ExamScene {
    const PhantomOptions& options;
    PhantomHeart timing;
    WholeHeart heart;
    HeartPose pose;
};

void acquire(const ExamScene& scene, const Acquisition& shot, std::uint64_t noiseKey) {
    const PhantomOptions& options = scene.options;
    const Geometry& geometry = shot.stack->geometry;
    const double edgeMm = 2 * geometry.spacing.x;
    const auto placeOf = [&](std::size_t pixel, int layer) {
        const auto row = static_cast<int>(pixel) / options.size;
        const ImagePoint point{static_cast<double>(pixel % options.size), 1.0 * row};
        return scene.pose.toHeart(geometry.toPatient(point, shot.slice) + shot.shift +
                                  layer * sliceThicknessMm / thicknessLayers * geometry.normal());
    };
    // The chest is the short-axis phantom's, the same at every height.
    const PhantomSlice chest{.kind = PhantomSlice::Kind::BeyondApex, .level = 0.5};
    Image<float> still(options.size, options.size);
    Image<float> gain(options.size, options.size);
    std::vector<std::size_t> moving;
    for (std::size_t i = 0; i < still.size(); ++i) {
        const Vector3 at = placeOf(i, 0);
        const double signal = tissueSignal(chest, at.x, at.y, edgeMm);
        if (scene.heart.mayCover(at)) moving.push_back(i);
        still[i] = static_cast<float>(scene.heart.withPericardium(at, signal, edgeMm));
        gain[i] = coilGain(static_cast<float>(at.x), static_cast<float>(at.y), options.shading);
    }
    for (int phase = 0; phase < options.phases; ++phase) {
        shot.stack->pixels.setFrame(shot.slice, phase, still);
        const ImageView<float> frame = shot.stack->pixels.frame(shot.slice, phase);
        const double contraction = scene.timing.contraction(phase);
        for (const std::size_t i : moving) {
            double sum = 0;
            for (int layer = -thicknessLayers / 2; layer <= thicknessLayers / 2; ++layer) {
                const Vector3 rest = scene.heart.atRest(placeOf(i, layer), contraction);
                sum +=
                    scene.heart.signalAt(rest, phase <= scene.timing.esPhase(), still[i], edgeMm);
                if (layer == 0 && shot.labels != nullptr)
                    shot.labels->frame(shot.slice, phase).data[i] = scene.heart.labelAt(rest);
            }
            frame.data[i] = static_cast<float>(sum / thicknessLayers);
        }
        shadeAndAddNoise(frame, gain, static_cast<float>(options.noise * bloodSignal),
                         noiseKey + phase * frame.size());
    }
}

/// Slices about `middle`, with x along `across` and y along `down`.
std::shared_ptr<Stack> plannedStack(const ExamScene& scene, PatientPoint middle, Vector3 across,
                                    Vector3 down, int slices, double stepMm) {
    PhantomOptions options = scene.options;
    options.slices = slices;
    auto stack = std::make_shared<Stack>(emptyStack(scene.timing, options));
    Geometry& geometry = stack->geometry;
    geometry.spacing.z = stepMm;
    geometry.xDirection = across;
    geometry.yDirection = down;
    geometry.origins.clear();
    const double half = geometry.spacing.x * (options.size - 1) / 2;
    for (int slice = 0; slice < slices; ++slice) {
        geometry.origins.push_back(middle + -half * (across + down) +
                                   (slice - (slices - 1) / 2.0) * stepMm * geometry.normal());
    }
    return stack;
}

ExamTruth truthOf(const ExamScene& scene, const ExamOptions& exam) {
    const WholeHeart& heart = scene.heart;
    ExamTruth truth{.efPercent = 100 * (1 - heart.lvVolumeMl(1) / heart.lvVolumeMl(0)),
                    .glsPercent = heart.longitudinalStrainPercent(1),
                    .mapseMm = exam.descentMm,
                    .tapseMm = heart.tapseMm(),
                    .atrialVolumeMl = heart.atriumMl(1)};
    for (int phase = 0; phase < scene.options.phases; ++phase)
        truth.lvVolumeMl.push_back(heart.lvVolumeMl(scene.timing.contraction(phase)));
    return truth;
}

}  // namespace

const ParameterTable<ExamOptions>& examParameters() {
    static const auto table =
        ParameterTable<ExamOptions>()
            .add(&ExamOptions::longAxis,
                 {"long-axis", "Long axis", "",
                  "Make a whole exam, with long-axis views, atria and a base that descends"})
            .add(&ExamOptions::sliceStepMm, {"slice-step", "Slice step", "mm",
                                             "Between a whole exam's short-axis slices", 4, 20})
            .add(&ExamOptions::heartScale, {"heart-scale", "Heart scale", "",
                                            "1 gives a whole exam an LV of 98 mm", 0.6, 1.3})
            .add(&ExamOptions::descentMm,
                 {"descent", "Descent", "mm", "Of a whole exam's mitral annulus", 0, 20})
            .add(&ExamOptions::breathShiftMm,
                 {"breath-shift", "Breath shift", "mm",
                  "The most that the heart shifts to either side in a whole exam's breath-holds", 0,
                  15})
            .add(&ExamOptions::pose,
                 {"pose", "Pose", "",
                  "Picks how a whole exam's heart lies and its views are planned", 0, 1e6});
    return table;
}

ExamPhantom makeExamPhantom(const PhantomOptions& options, const ExamOptions& exam, int threads) {
    examParameters().validate(exam);
    Dice dice{scrambled(exam.pose)};
    const double varied = exam.pose == 0 ? 0 : 1;
    const auto error = [&](double most) { return varied * most * dice(); };
    const auto tilted = [&](Vector3 way, double most) {
        return normalised(way + Vector3{error(most), error(most), error(most)});
    };
    // The apex points to the patient's left, front and feet.
    const Vector3 z = tilted(-1 * normalised({0.65, -0.6, -0.45}), 0.2);
    const Vector3 y = normalised(cross(z, tilted(normalised({0.6, 0.65, 0}), 0.25)));
    const WholeHeart heart(exam.heartScale, exam.descentMm, options.efPercent);
    const ExamScene scene{
        options,
        PhantomHeart(options),
        heart,
        {PatientPoint{35, -25, -10} + -heart.lengthMm() / 2 * z, cross(y, z), y, z}};
    const HeartPose& pose = scene.pose;
    const auto onAxis = [&](double share) { return pose.apex + share * heart.lengthMm() * z; };

    // The stack runs from beyond the apex to beyond the valves.
    const Vector3 normal = (options.baseFirst ? -1 : 1) * tilted(z, 0.06);
    const Vector3 down = normalised(cross(normal, pose.x));
    const int slices = static_cast<int>(std::ceil(heart.lengthMm() / exam.sliceStepMm)) + 2;
    std::vector stacks{plannedStack(scene,
                                    onAxis(0.5) + -15 * pose.x + error(exam.sliceStepMm / 2) * z,
                                    cross(down, normal), down, slices, exam.sliceStepMm)};
    // Angles are from the RV towards the anterior wall.
    for (const auto& [name, degrees] : {std::pair{"2CH", 97}, {"3CH", 48}, {"4CH", -4}}) {
        const double angle = (degrees + error(12)) * oneDegree;
        const Vector3 up = tilted(z, 0.03);
        const Vector3 facing =
            normalised(cross(up, std::cos(angle) * pose.x + std::sin(angle) * y));
        const double turn = error(60) * oneDegree;
        const Vector3 across = std::cos(turn) * cross(facing, up) + std::sin(turn) * up;
        stacks.push_back(
            plannedStack(scene, onAxis(0.62), across, cross(facing, across), 1, sliceThicknessMm));
        stacks.back()->description = concat("Phantom ", name, " cine");
        stacks.back()->view = CardiacView::LongAxis;
    }

    ExamPhantom phantom{.study = {{stacks.begin(), stacks.end()}},
                        .labels = LabelVolume(stacks[0]->pixels.extent()),
                        .truth = truthOf(scene, exam)};
    std::vector<Acquisition> shots;
    for (const auto& stack : stacks) {
        for (int slice = 0; slice < stack->pixels.slices(); ++slice) {
            // Breathing moves the heart towards the feet, and a little forwards.
            shots.push_back({stack.get(), slice,
                             exam.breathShiftMm * dice() * normalised({0.1, 0.3, 1}),
                             stack == stacks[0] ? &phantom.labels : nullptr});
        }
    }
    parallelFor(static_cast<int>(shots.size()), threads > 0 ? threads : availableThreads(),
                [&](int i) { acquire(scene, shots[i], scrambled(scrambled(options.seed) + i)); });
    return phantom;
}

Json toJson(const ExamTruth& truth) {
    return Json::object({{"lv_volume_ml", truth.lvVolumeMl},
                         {"lv_ef_percent", truth.efPercent},
                         {"gls_percent", truth.glsPercent},
                         {"mapse_mm", truth.mapseMm},
                         {"tapse_mm", truth.tapseMm},
                         {"la_volume_ml", truth.atrialVolumeMl}});
}

}  // namespace myofield::study
