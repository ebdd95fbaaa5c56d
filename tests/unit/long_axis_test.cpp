#include <QTemporaryDir>

#include <random>

#include "core/formats/dicom/cine_writer.hpp"
#include "core/formats/load.hpp"
#include "core/heart/phantom/exam_phantom.hpp"
#include "core/work/compare/comparison.hpp"
#include "core/work/edits.hpp"
#include "core/work/long_axis.hpp"
#include "core/work/project/project.hpp"
#include "core/work/project/stored_views.hpp"
#include "core/work/report/report.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using longaxis::Chambers;
using longaxis::Part;
using longaxis::View;

namespace {

work::Exam trackedExam(const Study& study, const LabelVolume& labels) {
    work::Exam exam;
    attachImages(exam, study, "");
    work::Work& work = exam.stacks.front();
    work.labels = labels;
    work.madeBy = "the truth";
    RunControl control;
    takeLongAxis(work, trackLongAxis(work, Backend::cpu(), control));
    return exam;
}

Json figuresOf(const work::Work& work) {
    return toJson(report::compile(work, false, Backend::cpu()));
}

}  // namespace

class LongAxisTest : public QObject {
    Q_OBJECT

    const study::ExamPhantom phantom =
        study::makeExamPhantom({.size = 128, .phases = 12}, {.sliceStepMm = 14, .pose = 3});
    const work::Exam exam = trackedExam(phantom.study, phantom.labels);
    const work::Work& tracked = exam.stacks.front();

    /// The figures of the short axis and its 4-chamber view alone, after a change to that view.
    longaxis::Function withFourChamber(const std::function<void(Stack&)>& change) const {
        auto changed = std::make_shared<Stack>(*phantom.study.stacks[3]);
        change(*changed);
        return *measure(trackedExam({{phantom.study.stacks[0], changed}}, phantom.labels).stacks[0])
                    .longAxis;
    }

private Q_SLOTS:
    void namesComeFromPlanesAlone() {
        const longaxis::Function found =
            withFourChamber([](Stack& stack) { stack.description = "2CH"; });
        QCOMPARE(found.views.size(), 1U);
        QCOMPARE(found.views[0].chambers, Chambers::Four);
        VERIFY_NEAR(found.mapse.value.value_or(NAN), phantom.truth.mapseMm, 1.5);
        QVERIFY(!found.gls.value && !found.atrialVolume.value && !found.biplaneEf.value);
        QCOMPARE(found.atrialVolume.cause, "there is no 2-chamber view");
        QCOMPARE(found.uncutCause, "there is no 2-chamber view");

        const auto beside = [](Stack& stack) {
            stack.geometry.origins[0] = stack.geometry.origins[0] + 25 * stack.geometry.normal();
        };
        QVERIFY(withFourChamber(beside).views.empty());
    }

    void aViewThatCannotBeTrackedGivesItsCause_data() {
        QTest::addColumn<QString>("fault");
        for (const char* fault :
             {"blank", "noise", "dark blood", "elsewhere", "cut off", "shuffled"})
            QTest::addRow("%s", fault) << fault;
    }

    void aViewThatCannotBeTrackedGivesItsCause() {
        QFETCH(const QString, fault);
        const longaxis::Function found = withFourChamber([&](Stack& stack) {
            std::minstd_rand random;
            Volume<float>& pixels = stack.pixels;
            for (float& value : pixels) {
                if (fault == "blank") value = 100;
                if (fault == "noise") value = static_cast<float>(random() % 400);
                if (fault == "dark blood") value = 600 - value;
            }
            if (fault == "elsewhere")
                stack.geometry.origins[0] =
                    stack.geometry.origins[0] + 70 * stack.geometry.xDirection;
            const Volume<float> whole = pixels;
            if (fault == "cut off") pixels = Volume<float>({128, 72, 1, whole.phases()});
            for (int phase = 0; phase < whole.phases(); ++phase) {
                // The heart jumps about, as it does when the patient breathes.
                const int jump = fault == "shuffled" ? 14 * (phase % 3 - 1) : 0;
                pixels.setFrame(
                    0, phase,
                    crop(whole.frame(0, phase), {jump, jump, pixels.columns(), pixels.rows()}));
            }
        });
        for (const longaxis::FigureInfo& info : longaxis::figureTable) {
            QVERIFY2(!(found.*info.figure).value, info.name);
            QVERIFY2(!(found.*info.figure).cause.empty(), info.name);
        }
    }

    void anExamWithoutViewsLosesNothing() {
        const work::Work alone = trackedExam({{phantom.study.stacks[0]}}, phantom.labels).stacks[0];
        QVERIFY(figuresOf(alone)["long_axis"].is_null());
        QVERIFY(toJson(measure(alone).measures) ==
                toJson(study::measure(*alone.stack, phantom.labels)));
        QVERIFY(measuredLabels(alone, measure(alone).measures) == phantom.labels);

        work::Exam untouched;
        attachImages(untouched, phantom.study, "");
        QVERIFY(std::ranges::none_of(untouched.stacks, work::holdsAnything));
    }

    void aComparisonHasTheLongAxisFigures() {
        work::Work other = tracked;
        changeView(other, Chambers::Two, [](View& view) { view.leftOut = true; });
        const Json json = toJson(compare::comparePair({tracked, other}));
        const double mapse = figuresOf(tracked)["long_axis"]["mapse_mm"];
        const double ofOneView = figuresOf(other)["long_axis"]["mapse_mm"];
        QVERIFY(mapse != ofOneView);
        QCOMPARE(json["difference"]["long_axis"]["mapse_mm"].get<double>(), ofOneView - mapse);
        QVERIFY(json["a"]["long_axis"]["la_volume_ml"].is_number());
        QVERIFY(json["difference"]["long_axis"]["la_volume_ml"].is_null());
        QVERIFY(json["warnings"].back() == "only in A does the LV end at the tracked mitral plane");
    }

    void exportedLabelsAreWhatWasMeasured() {
        const work::Figures figures = measure(tracked);
        QCOMPARE(figures.longAxis->uncutCause, "");
        const LabelVolume exported = measuredLabels(tracked, figures.measures);
        QVERIFY(exported != phantom.labels);
        const study::Measures again = study::measure(*tracked.stack, exported);
        QCOMPARE(again.lv.volumeMl, figures.measures.lv.volumeMl);
        QCOMPARE(again.massG, figures.measures.massG);
        QCOMPARE(again.rv.volumeMl, study::measure(*tracked.stack, phantom.labels).rv.volumeMl);
    }

    void contoursInTheAtriumCountForNothing() {
        LabelVolume labels = phantom.labels;
        const study::Measures clean = measure(tracked).measures;
        const int base = study::measure(*tracked.stack, labels).baseSlice;
        QCOMPARE(labels.slices(), base + 2);
        for (int phase = 0; phase < labels.phases(); ++phase)
            labels.setFrame(base + 1, phase, phantom.labels.frame(base, 0));
        const work::Figures figures = measure(trackedExam(phantom.study, labels).stacks[0]);
        QCOMPARE(figures.longAxis->uncutCause, "");
        VERIFY_NEAR(figures.measures.lv.efPercent.value(), clean.lv.efPercent.value(), 1);
        VERIFY_NEAR(figures.measures.massG / clean.massG, 1, 0.01);
    }

    void oneSliceBelowTheValveMayLackItsContour() {
        const study::ExamPhantom wide =
            study::makeExamPhantom({.size = 128, .phases = 12}, {.sliceStepMm = 18, .pose = 3});
        work::Work work = trackedExam(wide.study, wide.labels).stacks[0];
        const int base = study::measure(*work.stack, work.labels).baseSlice;
        for (int phase = 0; phase < work.labels.phases(); ++phase)
            std::ranges::fill(work.labels.frame(base, phase), Background);
        const work::Figures figures = measure(work);
        QCOMPARE(figures.longAxis->uncutCause, "");
        VERIFY_NEAR(figures.measures.lv.efPercent.value(), wide.truth.efPercent, 2);
    }

    void theReaderOverrulesThePlane() {
        const auto countsWholeSlices = [&](const work::Work& work) {
            return measure(work).measures.lv.volumeMl ==
                   study::measure(*work.stack, work.labels, work.settings).lv.volumeMl;
        };
        QVERIFY(!countsWholeSlices(tracked));
        work::Work work = tracked;
        work.settings.baseSlice = work.labels.slices() - 2;
        QVERIFY(countsWholeSlices(work));
        work = tracked;
        changeLongAxis(work, [](longaxis::Tracks& tracks) { tracks.cutsBase = false; });
        QVERIFY(countsWholeSlices(work) && holdsPersonsWork(work));

        work = tracked;
        const int base = study::measure(*work.stack, work.labels).baseSlice;
        remove(work, {Structure::Lv, {base, 0}});
        QCOMPARE(std::ranges::count(labelsToMitralPlane(work).frame(base, 0), LvCavity), 0);
    }

    void aDragFadesTowardsEndDiastole() {
        View view = *tracked.longAxis->find(Chambers::Four);
        const View before = view;
        const auto moved = [&](int phase) {
            return view.phases[phase].mitral()[0].x - before.phases[phase].mitral()[0].x;
        };
        const auto nudge = [&](int phase) {
            const ImagePoint at = view.phases[phase].mitral()[0];
            drag(view, {Part::Endocardium, 0, phase}, {at.x + 4, at.y});
        };
        nudge(0);
        for (int phase = 0; phase < 12; ++phase) VERIFY_NEAR(moved(phase), 4, 1e-9);
        nudge(4);
        for (const auto& [phase, expected] : {std::pair{0, 4}, {2, 6}, {4, 8}, {8, 6}})
            VERIFY_NEAR(moved(phase), expected, 1e-9);
        nudge(2);
        VERIFY_NEAR(moved(4), 8, 1e-9);
        VERIFY_NEAR(view.phases[4].apex().x, before.phases[4].apex().x, 1e-6);
    }

    void aProjectKeepsTheViewsAndAPersonsDrags() {
        const QTemporaryDir folder;
        dicom::writeCines(phantom.study, folder.path().toStdString());
        const Study loaded = load::loadStudy(folder.path().toStdString());
        QCOMPARE(loaded.stacks.size(), 4U);
        work::Exam edited = trackedExam(loaded, phantom.labels);
        work::Work& work = edited.stacks.front();
        changeView(work, Chambers::Two, [](View& view) {
            const ImagePoint at = view.phases[4].mitral()[1];
            drag(view, {Part::Endocardium, longaxis::wallPoints - 1, 4}, {at.x + 1, at.y + 2});
        });
        const Json figures = figuresOf(work);
        QVERIFY(figures["long_axis"]["missing"].empty());
        const std::string path = folder.filePath("exam.myofield").toStdString();
        project::writeProject(path, edited);
        QVERIFY(project::holdsReadersWork(path));

        // The outlines give the figures, even where the views' images have gone.
        for (const Study& study : {Study{{loaded.stacks[0]}}, loaded}) {
            edited = project::readProject(path);
            attachImages(edited, study, "");
            QVERIFY(figuresOf(edited.stacks[0]) == figures);
            QCOMPARE(edited.stacks[0].longAxis->views[0].stack != nullptr, study.stacks.size() > 1);
            QVERIFY(encodePdf(report::compile(edited.stacks[0], false, Backend::cpu()))
                        .starts_with("%PDF"));
        }
        takeLongAxis(edited.stacks[0], tracked.longAxis);
        QCOMPARE(edited.stacks[0].longAxis->views[0].dragged.size(), 1U);
    }

    void damagedViewsAreRefused() {
        const Json whole = project::tracksJson(*tracked.longAxis);
        for (const auto& [where, value] :
             {std::pair<const char*, Json>{"/4ch/phases/3/tricuspid", {1, 2}},
              {"/2ch/phases/0/endocardium/5", 1e300},
              {"/3ch/spacing/0", 0},
              {"/2ch/slice", -1}}) {
            Json damaged = whole;
            damaged[Json::json_pointer(where)] = value;
            VERIFY_ERROR(project::tracksOf(damaged), "-chamber: ");
        }
    }
};

QTEST_GUILESS_MAIN(LongAxisTest)
#include "long_axis_test.moc"
