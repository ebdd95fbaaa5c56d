#include <QProcess>
#include <QTemporaryDir>

#include <numbers>

#include "core/base/masks.hpp"
#include "core/base/text.hpp"
#include "core/formats/files/output.hpp"
#include "core/heart/measures/dynamics.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "core/work/cohort/table.hpp"
#include "core/work/edits.hpp"
#include "core/work/exports/exports.hpp"
#include "core/work/exports/label_import.hpp"
#include "core/work/pipeline.hpp"
#include "core/work/report/preview.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::work;

/// Editing and measuring the work, without the window.
class WorkTest : public QObject {
    Q_OBJECT

    const study::Phantom phantom_ = study::makePhantom({.size = 96, .slices = 7, .phases = 8});
    const int slice_ = phantom_.seedSlice;
    const Backend cpu_ = Backend::cpu(1);
    QTemporaryDir folder_;
    Work work_;

    study::Measures measures() const { return measure(work_).measures; }
    Mark square(ImagePoint centre, double half, int phase = 0) const {
        const auto [x, y] = centre;
        return {Mark::Kind::Outline,
                slice_,
                phase,
                {{x - half, y - half},
                 {x + half, y - half},
                 {x + half, y + half},
                 {x - half, y + half}}};
    }
    bool enclosed() const {
        const MaskView frame = work_.labels.frame(slice_);
        const Image<float> toCavity = distanceTo(maskOfLabel(frame, LvCavity));
        for (std::size_t i = 0; i < frame.size(); ++i) {
            if (toCavity[i] <= 1 && frame.data[i] < LvMyocardium) return false;
        }
        return true;
    }
    std::string exported(const char* format) const {
        return exports::encode(exports::formatNamed(format), {.work = work_, .withStrain = false})
            .bytes;
    }
    QString pdfText() const {
        const QString path = folder_.filePath("report.pdf");
        io::writeFile(path.toStdString(), exported("pdf"));
        QProcess reader;
        reader.start("pdftotext", {"-layout", path, "-"});
        reader.waitForFinished(-1);
        return QString::fromUtf8(reader.readAllStandardOutput()).simplified();
    }

private Q_SLOTS:
    void init() {
        work_ = {phantom_.stack};
        takeAnalysis(work_, {phantom_.labels, {}, "a model"});
    }

    void anEditAtEdPinsIt() {
        const study::Measures before = measures();
        const MaskView frame = phantom_.labels.frame(slice_, before.edPhase);
        const double ml = static_cast<double>(std::ranges::count(frame, LvCavity)) *
                          phantom_.stack->geometry.voxelMl(slice_);
        work::remove(work_, {Structure::Lv, {slice_, before.edPhase}});
        QVERIFY(work_.settings.edPhase == before.edPhase && !work_.settings.esPhase);
        VERIFY_NEAR(measures().lv.edvMl, before.lv.edvMl - ml, 1e-6);
        QVERIFY2(study::measure(*work_.stack, work_.labels).edPhase != before.edPhase,
                 "unpinned, it would have hopped");
    }

    void anImportAtEdPinsItToo() {
        const int ed = measures().edPhase;
        LabelVolume smaller = phantom_.labels;
        std::ranges::fill(smaller.frame(slice_, ed), Background);
        takeImport(work_, smaller, std::vector{ed}, {}, false, 1);
        QVERIFY(measures().edPhase == ed && !work_.settings.esPhase);
        QVERIFY(study::measure(*work_.stack, work_.labels).edPhase != ed);
    }

    void drawingFromNothingPinsNothing() {
        work_ = {phantom_.stack};
        for (const double half : {3, 4, 9}) {
            draw(work_, LvCavity, square(phantom_.lvSeed, 6, 3));
            draw(work_, LvCavity, square(phantom_.lvSeed, half, 0));
        }
        QVERIFY(measures().edPhase == 0 && measures().esPhase == 3);
    }

    void theRvsCorrectionsLeaveTheLvAlone() {
        const study::Measures before = measures();
        for (const Structure structure : {Structure::Lv, Structure::Rv})
            work_.doubts.push_back({structure, {slice_, 0}, 1, {"a leak"}});
        draw(work_, RvCavity, square(phantom_.rvSeed, 3));
        addStroke(work_, {RvCavity, {Mark::Kind::Grow, slice_, 0, {phantom_.lvSeed}, 3}},
                  work_.stack);
        takeCarried(work_, carry(work_, {Structure::Rv, {slice_, 0}}, Reach::WholeCycle, cpu_));
        const Figures after = measure(work_);
        QVERIFY(after.measures.lv.volumeMl == before.lv.volumeMl &&
                after.measures.massG == before.massG);
        QVERIFY(after.measures.rv.volumeMl[1] != before.rv.volumeMl[1]);
        QVERIFY(after.review.flags.size() == 1 && after.review.flags[0].structure == Structure::Lv);
        QVERIFY(!work_.keeps({Structure::Lv, {slice_, 0}}) &&
                !work_.keeps({Structure::Lv, {slice_, 1}}));
        QVERIFY(pdfText().contains("1 frame corrected by the reader. 7 frames carried"));
    }

    void anAnalysisKeepsOnlyTheStructureThatWasCorrected() {
        draw(work_, RvCavity, square(phantom_.rvSeed, 3));
        const Mask drawn = maskOfLabel(work_.labels.frame(slice_), RvCavity);
        for (std::uint8_t& value : work_.labels.frame(slice_)) value = value == RvCavity;
        work_.model = "none";
        pipeline::label(work_, true, cpu_);
        QVERIFY(maskOfLabel(work_.labels.frame(slice_), RvCavity) == drawn);
        VERIFY_BETWEEN(dice(work_.labels.frame(slice_).values(),
                            phantom_.labels.frame(slice_).values(), LvCavity),
                       0.9, 1);
        QVERIFY(enclosed());
    }

    void aWallMustEncloseItsCavity() {
        const Work before = work_;
        VERIFY_ERROR(draw(work_, LvMyocardium, square(phantom_.rvSeed, 4)), "round the LV cavity");
        QVERIFY(work_ == before);
        work_ = {phantom_.stack};
        draw(work_, LvCavity, square(phantom_.lvSeed, 6));
        draw(work_, LvMyocardium,
             {Mark::Kind::Grow, slice_, 0, {{phantom_.lvSeed.x + 7, phantom_.lvSeed.y}}, 5});
        QVERIFY(enclosed());
    }

    void flagsAreRankedAndAcceptedOneEndAtATime() {
        const int es = measures().esPhase;
        work_.doubts = {{Structure::Lv, {slice_, 1}, 5, {"between"}},
                        {Structure::Lv, {slice_, 0}, 5, {"ED"}},
                        {Structure::Lv, {slice_, es}, 5, {"ES"}},
                        {Structure::Rv, {slice_, es}, 90}};
        const auto reasons = [&] {
            std::string all;
            for (const analysis::Flag& flag : measure(work_).review.flags)
                all += flag.reasons.at(0) + ' ';
            return all;
        };
        QCOMPARE(reasons(), "ES ED between ");
        accept(work_, {Structure::Lv, {slice_, es}});
        QCOMPARE(reasons(), "ED ");
        QVERIFY(!report::compile(work_, false, cpu_).reviewed);
        accept(work_, {Structure::Lv, {slice_, 0}});
        QVERIFY(report::compile(work_, false, cpu_).reviewed);
    }

    void anImportIsMeasuredAsSaved() {
        work_ = {.stack = phantom_.stack, .model = "none"};
        const std::vector phases{1, phantom_.heart.esPhase()};
        takeImport(work_, phantom_.labels, phases, {}, false, 1);
        const Work imported = work_;
        pipeline::label(work_, false, cpu_);
        QVERIFY(work_ == imported && describeMakers(work_) == "imported");
        pipeline::label(work_, true, cpu_);
        QVERIFY(measures().lv.volumeMl[0] > 0);
        QCOMPARE(measures().lv.efPercent, measure(imported).measures.lv.efPercent);
        QVERIFY(work_.labels.copyOfPhase(1) == phantom_.labels.copyOfPhase(1));
    }

    void everyDoorChoosesTheStackThatWasRead() {
        const auto copy = [&](CardiacView view, int exam) {
            Stack stack = *phantom_.stack;
            stack.view = view;
            stack.exam = exam;
            return Work{.stack = std::make_shared<Stack>(stack), .labels = phantom_.labels};
        };
        Exam exam{{{phantom_.stack}, copy(CardiacView::LongAxis, 0), work_}};
        QCOMPARE(pipeline::usualStack(exam), 2);
        QCOMPARE(&chosenStack(exam), &exam.stacks[2]);
        exam.stacks.push_back(copy(CardiacView::ShortAxis, 1));
        VERIFY_ERROR(chosenStack(exam), "several visits");
        QCOMPARE(&chosenStack(exam, 3), &exam.stacks[3]);
    }

    void eachVentricleHasItsBase() {
        const study::Measures whole = measures();
        const int inwards = whole.apexSlice > whole.baseSlice ? 1 : -1;
        for (int phase = 0; phase < 8; ++phase)
            work::remove(work_, {Structure::Lv, {whole.baseSlice, phase}});
        QVERIFY(measures().baseSlice != whole.baseSlice &&
                measures().rv.volumeMl == whole.rv.volumeMl);
        work_.settings.baseSlice = whole.baseSlice + 2 * inwards;
        QVERIFY(measures().rv.edvMl < whole.rv.edvMl);
        work_.settings.rvBaseSlice = whole.rvBaseSlice;
        QVERIFY(measures().rv.volumeMl == whole.rv.volumeMl);
    }

    void everyExportHoldsWhatWasMeasured() {
        const study::Measures whole = measures();
        const int inwards = whole.apexSlice > whole.baseSlice ? 1 : -1;
        work_.settings = {.baseSlice = whole.baseSlice + inwards,
                          .apexSlice = whole.apexSlice - inwards};
        const study::Measures cut = measures();
        QVERIFY(cut.lv.edvMl < 0.9 * whole.lv.edvMl);
        Work same{phantom_.stack};
        for (const auto& [format, name] :
             {std::pair{"seg", "seg.dcm"}, {"nifti", "labels.nii.gz"}}) {
            const std::string path = folder_.filePath(name).toStdString();
            io::writeFile(path, exported(format));
            same.labels =
                exports::placeLabels(exports::readForeignLabels(path), *work_.stack, {}).labels;
            const study::Measures held = measure(same).measures;
            QVERIFY(held.lv.volumeMl == cut.lv.volumeMl && held.rv.volumeMl == cut.rv.volumeMl);
            QCOMPARE(held.massG, cut.massG);
        }
        QVERIFY(report::compile(work_, false, cpu_).labels == same.labels);
        for (const char* format : {"contours", "stl", "png"}) {
            const auto uncut = exports::encode(exports::formatNamed(format), {same}).bytes;
            QVERIFY2(exported(format) == uncut, format);
        }
    }

    void ratesAndThickeningFollowFromTheCurves() {
        study::Measures made{.heartRateBpm = 60, .edThicknessMm = {8}, .esThicknessMm = {12}};
        for (int phase = 0; phase < 30; ++phase)
            made.lv.volumeMl.push_back(100 + 40 * std::cos(2 * std::numbers::pi * phase / 30));
        const study::PeakRates rates = peakRates(Stack(), made, Structure::Lv);
        VERIFY_NEAR(rates.ejection.value_or(0) / (80 * std::numbers::pi), 1, 0.02);
        VERIFY_NEAR(rates.filling.value_or(0) / (80 * std::numbers::pi), 1, 0.02);
        QCOMPARE(thickeningPercent(made).at(0), 50.0);
        made.heartRateBpm.reset();
        QVERIFY(!peakRates(Stack(), made, Structure::Lv).ejection);
    }

    void referenceRangesFollowSexAndConvention() {
        const auto ranges = [&] { return parseJson(exported("json"))["reference_ranges"]; };
        Stack stack = *phantom_.stack;
        stack.subject = {.sex = "M", .ageYears = 54.83};
        work_.stack = std::make_shared<Stack>(stack);
        QCOMPARE(ranges()["lv"]["ef_percent"].dump(), "[51.0,77.0]");
        QVERIFY(parseJson(exported("json"))["age_years"] == 54);
        work_.sex = "F";
        QCOMPARE(ranges()["rv"]["edv_ml_m2"].dump(), "[44.0,99.0]");
        QCOMPARE(ranges()["lv"]["mass_g"].dump(), "[47.0,101.0]");
        work_.settings.papillary = study::Papillary::Myocardium;
        QCOMPARE(ranges()["lv"]["mass_g"].dump(), "[54.0,112.0]");

        // With ES a phase after ED, the heart hardly beats.
        work_.settings = {.esPhase = 1};
        QVERIFY(ranges()["outside"].dump().find("lv_ef_percent") != std::string::npos);
        const QString pdf = pdfText();
        QVERIFY(pdf.contains(QString::fromStdString("↓" + fixed(*measures().lv.efPercent, 0))));
        QVERIFY(pdf.contains("54–79") && pdf.contains("54 years, female"));
        QVERIFY(exported("csv").find("outside_reference_range,lv_ef_percent") != std::string::npos);

        work_.ageYears = 17;
        QVERIFY(ranges().is_null() && !pdfText().contains("54–79"));
        QCOMPARE((report::RangedFigure{50.6, 51, 77}.side()), 0);
        QCOMPARE((report::RangedFigure{77.6, 51, 77}.side()), 1);
    }

    void theReaderSignsOnlyThePdf() {
        work_.reader = "A. Reader";
        work_.comments = "Thin apex.";
        QVERIFY(pdfText().contains("Comments Thin apex. Read by A. Reader"));
        QVERIFY(exported("json").find("A. Reader") == std::string::npos);
    }

    void thePreviewHasThePdfsPages() {
        const auto pages = report::previewPages(report::compile(work_, false, cpu_), 300);
        QCOMPARE(std::ssize(pages), pdfText().count(report::researchNotice));
        QVERIFY(pages.size() > 1 && pages[0] != pages[1]);
        QVERIFY(pages[0].columns() == 300 && pages[0].rows() == 424);
        QVERIFY((pages[0](0, 0) == io::Rgb{255, 255, 255}));
    }

    void resultsThatArePreparedAheadAreTheSame() {
        const report::Report report = report::compile(work_, false, cpu_);
        const Exam exam{.stacks = {work_}};
        const auto plain = pipeline::encodeResults("out/", report, exam, 1);
        const auto ahead =
            pipeline::encodeResults("out/", report, exam, 3, pipeline::prepareResults(work_).get());
        for (const auto file : {pipeline::Labels, pipeline::Numbers, pipeline::Work})
            QVERIFY(!plain[file].bytes.empty() && ahead[file].bytes == plain[file].bytes);
        // A PDF holds the time at which it was made.
        QCOMPARE(ahead[pipeline::Pdf].bytes.size(), plain[pipeline::Pdf].bytes.size());
    }

    void aVentricleThatIsNotLabelledHasNoVolume() {
        for (std::uint8_t& value : work_.labels) value = value == RvCavity ? 0 : value;
        QVERIFY(parseJson(exported("json"))["rv"]["edv_ml"].is_null());
        QVERIFY(exported("csv").find("rv_edv_ml,,") != std::string::npos);
        QCOMPARE(report::ventricleText(measure(work_), Structure::Rv), "RV: not labelled");
    }

    void whatIsNotUsableHasNoBareFigure() {
        QVERIFY(pdfText().contains("Ejection fraction"));
        Stack stack = *phantom_.stack;
        stack.view = CardiacView::LongAxis;
        work_.stack = std::make_shared<Stack>(stack);
        const Json json = parseJson(exported("json"));
        QVERIFY(json["usable"] == false &&
                json["warnings"].dump().find("long-axis") != std::string::npos);
        QVERIFY(exported("csv").find("lv_ef_percent,not usable") != std::string::npos);
        const QString pdf = pdfText();
        QVERIFY(pdf.contains("Not usable") && !pdf.contains("Ejection fraction"));
        auto cells = cohort::reportCells(json);
        QVERIFY(cells["lv_ef_percent"].empty() && cells["usable"] == "false");
    }
};

QTEST_GUILESS_MAIN(WorkTest)
#include "work_test.moc"
