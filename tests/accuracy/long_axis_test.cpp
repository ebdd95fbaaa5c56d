#include <fstream>
#include <sstream>

#include "core/base/contours.hpp"
#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/formats/load.hpp"
#include "core/heart/phantom/exam_phantom.hpp"
#include "core/methods/network/model.hpp"
#include "core/work/long_axis.hpp"
#include "core/work/pipeline.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using longaxis::Chambers;

namespace {

/// The reference's points of one kind in one phase and series.
longaxis::Line referencePoints(int phase, const std::string& kind, int series,
                               const ImageGrid& grid) {
    std::ifstream file(test::dataPath(
        QString("siemens-reference/GPFile_%1.txt").arg(phase, 3, 10, QChar('0')).toStdString()));
    longaxis::Line points;
    for (std::string line; std::getline(file, line);) {
        PatientPoint at;
        std::string ownKind;
        int ownSeries = 0;
        std::istringstream(line) >> at.x >> at.y >> at.z >> ownKind >> ownSeries;
        if (ownKind != kind || ownSeries != series) continue;
        if (std::abs(dot(at - grid.origin, grid.normal())) > 1) fail("the view is another series");
        points.push_back(grid.toImage(at));
    }
    return points;
}

double meanDistanceMm(const longaxis::Line& points, const longaxis::Line& line, Spacing spacing) {
    std::vector<double> distances;
    for (const ImagePoint point : points) {
        distances.push_back(INFINITY);
        for (std::size_t i = 1; i < line.size(); ++i) {
            distances.back() =
                std::min(distances.back(), distanceToSegment(point, line[i - 1], line[i], spacing));
        }
    }
    return mean(distances);
}

/// The reference lists a valve's two hinges in either order.
double hingeDistanceMm(const longaxis::Line& reference, ImagePoint first, ImagePoint second,
                       Spacing spacing) {
    const auto paired = [&](int one) {
        return (distanceMm(reference.at(one), first, spacing) +
                distanceMm(reference.at(1 - one), second, spacing)) /
               2;
    };
    return std::min(paired(0), paired(1));
}

double valueOf(const longaxis::Figure& figure) {
    return figure.value.value_or(NAN);
}

}  // namespace

class LongAxisTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void siemensStudy() {
        SKIP_WITHOUT_DATA("siemens-reference");
        work::Exam exam;
        attachImages(exam, load::loadStudy(test::dataPath("siemens-study")), "");
        work::Work& work = exam.stacks.front();
        pipeline::label(work, false, Backend::cpu());
        QVERIFY(work.longAxis);
        QCOMPARE(work.longAxis->views.size(), 3U);
        std::vector<double> mitral;
        std::vector<double> tricuspid;
        std::array<std::vector<double>, 2> borders;
        for (const longaxis::View& view : work.longAxis->views) {
            QCOMPARE(QString::fromStdString(whyUnusable(*work.longAxis, view.chambers)), "");
            const int series = 9 - static_cast<int>(view.chambers);
            const Spacing spacing = view.grid.spacing;
            for (int phase = 0; phase < 25; ++phase) {
                const longaxis::Outline& own = view.phases.at(phase);
                const auto reference = [&](const char* kind) {
                    return referencePoints(phase, kind, series, view.grid);
                };
                mitral.push_back(hingeDistanceMm(reference("MITRAL_VALVE"), own.mitral()[0],
                                                 own.mitral()[1], spacing));
                borders[0].push_back(
                    meanDistanceMm(reference("LAX_LV_ENDOCARDIAL"), own.endocardium, spacing));
                borders[1].push_back(
                    meanDistanceMm(reference("LAX_LV_EPICARDIAL"), own.epicardium, spacing));
                if (view.chambers != Chambers::Four) continue;
                tricuspid.push_back(hingeDistanceMm(reference("TRICUSPID_VALVE"), own.tricuspid[0],
                                                    own.tricuspid[1], spacing));
            }
        }
        const work::Figures figures = measure(work);
        qInfo("mitral %.2f mm, endocardium %.2f mm, epicardium %.2f mm, tricuspid %.1f mm; %s",
              mean(mitral), mean(borders[0]), mean(borders[1]), mean(tricuspid),
              work::longAxisText(*figures.longAxis).c_str());
        const study::Ventricle& lv = figures.measures.lv;
        qInfo("short axis: EDV %.0f ml, EF %.1f", lv.edvMl, lv.efPercent.value_or(NAN));
        // Its slices are 17.7 mm apart, so the plane matters, and it brings the two into agreement.
        QCOMPARE(figures.longAxis->uncutCause, "");
        QVERIFY(figures.longAxis->warnings.empty());
        VERIFY_BETWEEN(mean(mitral), 0, 5);
        for (const auto& distances : borders) VERIFY_BETWEEN(mean(distances), 0, 3);
    }

    void phantom_data() {
        QTest::addColumn<int>("pose");
        QTest::addColumn<bool>("analysed");
        for (int pose = 200; pose < 210; ++pose) {
            QTest::addRow("pose %d, true labels", pose) << pose << false;
            if (network::chooseModel("auto"))
                QTest::addRow("pose %d, analysed", pose) << pose << true;
        }
    }

    /// As `analyze` does it, and from the true short-axis labels to judge the long-axis work alone.
    void phantom() {
        QFETCH(const int, pose);
        QFETCH(const bool, analysed);
        const int heart = pose % 4;
        const study::ExamOptions options{.sliceStepMm = 8.0 + 2 * (pose % 5),
                                         .heartScale = std::array{1.0, 0.8, 1.15, 0.9}.at(heart),
                                         .descentMm = std::array{13.0, 10.0, 16.0, 7.0}.at(heart),
                                         .breathShiftMm = 2.5 * (pose % 3),
                                         .pose = pose};
        const study::ExamPhantom phantom =
            study::makeExamPhantom({.size = 128,
                                    .efPercent = std::array{58.0, 62.0, 55.0, 35.0}.at(heart),
                                    .baseFirst = pose % 2 == 1,
                                    .seed = pose},
                                   options);
        work::Exam exam;
        attachImages(exam, phantom.study, "");
        work::Work& work = exam.stacks.front();
        if (analysed) {
            pipeline::label(work, false, Backend::cpu());
        } else {
            work.labels = phantom.labels;
            RunControl control;
            takeLongAxis(work, trackLongAxis(work, Backend::cpu(), control));
        }
        const double wholeSlices =
            study::measure(*work.stack, work.labels).lv.efPercent.value_or(NAN);
        const work::Figures figures = measure(work);
        const longaxis::Function& found = *figures.longAxis;
        const study::ExamTruth& truth = phantom.truth;
        const double ef = figures.measures.lv.efPercent.value_or(NAN);
        qInfo(
            "step %.0f mm, shifts %.1f mm; errors: GLS %.1f, MAPSE %.1f mm, TAPSE %.1f mm, "
            "LA %.1f%%, EF %.1f, EF of whole slices %.1f, biplane EF %.1f",
            options.sliceStepMm, options.breathShiftMm, valueOf(found.gls) - truth.glsPercent,
            valueOf(found.mapse) - truth.mapseMm, valueOf(found.tapse) - truth.tapseMm,
            100 * (valueOf(found.atrialVolume) / truth.atrialVolumeMl - 1), ef - truth.efPercent,
            wholeSlices - truth.efPercent, valueOf(found.biplaneEf) - truth.efPercent);
        QCOMPARE(work.longAxis->views.size(), 3U);
        for (const longaxis::View& view : work.longAxis->views)
            QCOMPARE(view.stack, phantom.study.stacks[1 + static_cast<int>(view.chambers)]);
        VERIFY_NEAR(valueOf(found.gls), truth.glsPercent, 2);
        VERIFY_NEAR(valueOf(found.mapse), truth.mapseMm, 1.5);
        VERIFY_NEAR(valueOf(found.atrialVolume) / truth.atrialVolumeMl, 1, 0.1);
        VERIFY_NEAR(valueOf(found.tapse) / truth.tapseMm, 1, 0.15);
        VERIFY_NEAR(ef, truth.efPercent, 3);
        QEXPECT_FAIL("pose 209, true labels", "only three slices hold this small heart at ES",
                     Abort);
        VERIFY_NEAR(ef, truth.efPercent, 2);
    }
};

QTEST_GUILESS_MAIN(LongAxisTest)
#include "long_axis_test.moc"
