#include <QJsonArray>

#include <set>

#include "core/base/text.hpp"
#include "tests/dicom/series.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::test;

namespace {

using Tags = std::map<std::string, std::string>;

/// A GE or Philips cine, which has no SequenceName. A higher number is acquired later.
Series scan(int number, const Tags& tags = {}, int slices = 6, int phases = 5) {
    Series series = withTags(makeCine(slices, phases, number),
                             {{"SeriesDescription", "SA cine"},
                              {"StudyDate", "20240101"},
                              {"AcquisitionTime", concat(100000 + 100 * number)},
                              {"FlipAngle", "45"},
                              {"RepetitionTime", "3.8"},
                              {"HeartRate", "60"}});
    for (DicomFile& file : series) file.tags["TriggerTime"] = concat(1000 * file.phase / phases);
    return withTags(series, tags);
}

Series slicesOf(Series series, int first, int last) {
    std::erase_if(series,
                  [&](const DicomFile& file) { return file.slice < first || file.slice > last; });
    return series;
}

Series filled(Series series, int value = 7) {
    for (DicomFile& file : series) std::ranges::fill(file.pixels, value);
    return series;
}

std::size_t imagesShown(const Study& study) {
    std::set<std::pair<std::string, int>> shown;
    for (const auto& stack : study.stacks) {
        for (const FrameSource& source : stack->sources) shown.emplace(source.file, source.frame);
    }
    return shown.size();
}

QString causesOf(const Stack& stack) {
    return QString::fromStdString(join(stack.unusable, "\n"));
}

/// The cine's first two slices on another grid, about the same centre. Each pixel has the value
/// that the cine's ramp has in that place.
Series regridded(int columns, int rows, double pixelMm, double turn, double tilt) {
    const Vector3 x{0.8, 0.6, 0};
    const Vector3 y{-0.36, 0.48, -0.8};
    const Vector3 down = std::cos(turn) * y - std::sin(turn) * x;
    const auto text = [](Vector3 v) { return concat(v.x, '\\', v.y, '\\', v.z); };
    Series series = slicesOf(scan(2), 0, 1);
    for (DicomFile& file : series) {
        const ImageGrid own{seriesColumns, seriesRows, {1.5, 1.5}, originAt(10 * file.slice), x, y};
        ImageGrid grid{columns,
                       rows,
                       {pixelMm, pixelMm},
                       {},
                       std::cos(turn) * x + std::sin(turn) * y,
                       std::cos(tilt) * down + std::sin(tilt) * own.normal()};
        grid.origin = PatientPoint{} + (own.centre() - grid.centre());
        file.tags["Columns"] = concat(columns);
        file.tags["Rows"] = concat(rows);
        file.tags["PixelSpacing"] = concat(pixelMm, '\\', pixelMm);
        file.tags["ImagePositionPatient"] = text(grid.origin - PatientPoint{});
        file.tags["ImageOrientationPatient"] =
            concat(text(grid.xDirection), '\\', text(grid.yDirection));
        file.tags["RescaleSlope"] = "0.1";
        file.tags["RescaleIntercept"] = "-200";
        file.pixels.clear();
        for (int row = 0; row < rows; ++row) {
            for (int column = 0; column < columns; ++column) {
                const ImagePoint at = own.toImage(grid.toPatient({1.0 * column, 1.0 * row}));
                const double value =
                    valueAt(0, 0, file.slice, file.phase) + seriesColumns * at.y + at.x;
                file.pixels.push_back(static_cast<int>(std::lround(10 * (value + 200))));
            }
        }
    }
    return series;
}

/// Three beats of ten frames. Each slice starts `lag` frames further into the beat than the last.
Series realTime(int lag) {
    constexpr std::array blood{900, 800, 600, 400, 300, 450, 650, 780, 820, 860};
    Series series = scan(1, {{"CardiacNumberOfImages", "1"}}, 4, 30);
    for (DicomFile& file : series) {
        file.tags["TriggerTime"] = concat(100 * file.phase);
        std::ranges::fill(file.pixels, blood[(file.phase + lag * file.slice) % 10]);
    }
    return series;
}

}  // namespace

class ExamsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void keepsOtherSequencesAndStatesApart() {
        const Tags others[] = {
            {{"SeriesDescription", "SA TAGGING"}},
            {{"SeriesDescription", "MOLLI 5(3)3"}},
            {{"SeriesDescription", "Qflow SA"}},
            {{"SeriesDescription", "rest perfusion"}},
            {{"SeriesDescription", "SA cine dobutamine 20"}},
            {{"SeriesDescription", "SA cine post"}},
            {{"HeartRate", "125"}},
            {{"FlipAngle", "12"}},
            {{"RepetitionTime", "8"}},
            {{"SequenceVariant", R"(SS\SP)"}},
            {{"InversionTime", "300"}},
            {{"PulseSequenceName", "T1TFE"}},
            {{"ContrastBolusAgent", "Gadovist"}},
            {{"SharedFunctionalGroupsSequence[0].MRModifierSequence[0].Tagging", "GRID"}},
            {{"SharedFunctionalGroupsSequence[0].MRTimingAndRelatedParametersSequence[0].FlipAngle",
              "15"}}};
        const Folder folder(scan(1));
        for (int turn = 0; const Tags& tags : others) {
            const auto [first, last] =
                std::array{std::pair(0, 5), std::pair(2, 4), std::pair(3, 3)}[turn++ % 3];
            const Series other = slicesOf(filled(scan(2, tags)), first, last);
            folder.add(other);
            const Study study = folder.load();
            const std::string which = concat(tags.begin()->first, ' ', tags.begin()->second);
            QVERIFY2(study.stacks.size() == 2, which.c_str());
            QVERIFY2(study.stacks[0]->pixels == cinePixels(6), which.c_str());
            QCOMPARE(warningsOf(*study.stacks[0]) + causesOf(*study.stacks[0]), "");
            QCOMPARE(study.stacks[1]->pixels.slices(), last - first + 1);
            for (const DicomFile& file : other)
                QFile::remove(QString::fromStdString(folder.path(file.name)));
        }
    }

    void keepsEachStageOfStressApart() {
        Series series = scan(1);
        for (int i = 0; i < 6; ++i) {
            const Tags name{
                {"SeriesDescription", concat("SA dobutamine ", i < 3 ? 10 : 20, " b", i)}};
            series = series + onlySlice(scan(2 + i, name), 1 + i % 3);
        }
        const Study study = Folder(series).load();
        QCOMPARE(study.stacks.size(), 3U);
        QCOMPARE(study.stacks[1]->pixels.slices(), 3);
        QCOMPARE(study.stacks[2]->pixels.slices(), 3);
    }

    void offersTheOtherTakeOfARepeat() {
        const Series again =
            onlySlice(scan(2, {{"SeriesDescription", "SA cine repeat"}, {"HeartRate", "66"}}), 2);
        const Series all = scan(1) + filled(again);
        const Study study = Folder(all).load();
        QCOMPARE(study.stacks.size(), 2U);
        QCOMPARE(study.stacks[0]->pixels(0, 0, 2), 7.0F);
        QVERIFY(study.stacks[1]->pixels == cinePixels(6));
        QCOMPARE(study.stacks[1]->description, "SA cine (earlier take)");
        QCOMPARE(defaultStacks(study), std::vector{0});
    }

    void leavesNoImageOut() {
        Series series = slicesOf(scan(1), 0, 4) + onlySlice(scan(2, {}, 6, 8), 5);
        for (int take = 3; take < 9; ++take) series = series + onlySlice(scan(take), 1);
        series.pop_back();
        series.pop_back();
        const Study study = Folder(series).load();
        QCOMPARE(study.stacks[0]->pixels.extent(), cinePixels(6).extent());
        QCOMPARE(imagesShown(study), series.size());
    }

    void prefersAStackThatWasPlannedAgain() {
        Series first = filled(scan(1));
        for (DicomFile& file : first)
            file.tags["ImagePositionPatient"] = positionText(10 * file.slice + 4);
        const Study study = Folder(first + scan(2)).load();
        QCOMPARE(study.stacks.size(), 2U);
        QVERIFY(study.stacks[0]->pixels == cinePixels(6));
    }

    void defaultsToTheOriginalBrightBloodCine() {
        Series perfusion =
            filled(scan(1, {{"SeriesDescription", ""}, {"CardiacNumberOfImages", "1"}}, 7, 12));
        for (DicomFile& file : perfusion) {
            file.tags["TriggerTime"] = concat(100 + 40 * file.slice + file.phase % 3);
            file.tags["AcquisitionTime"] = concat(100100 + file.phase);
        }
        const auto enlarged = [](Tags tags) {
            tags.merge(Tags{{"Rows", "12"}, {"Columns", "16"}, {"PixelSpacing", R"(0.75\0.75)"}});
            Series series = scan(3, tags);
            for (DicomFile& file : series) file.pixels.assign(std::size_t{12} * 16, 7);
            return series;
        };
        for (const Series& rival :
             {perfusion, enlarged({}), enlarged({{"ImageType", R"(DERIVED\SECONDARY)"}}),
              filled(scan(1, {{"BurnedInAnnotation", "YES"}}, 7)),
              filled(scan(1, {{"FlipAngle", "12"}})),
              filled(scan(1, {{"SeriesDescription", "SA cine stress"}}))}) {
            const Study study = Folder(scan(2) + rival).load();
            QCOMPARE(study.stacks.size(), 2U);
            QVERIFY(study.stacks[0]->pixels == cinePixels(6));
        }
        QVERIFY(causesOf(*Folder(perfusion).load().stacks[0]).contains("not a cine"));
    }

    void resamplesEndSlicesOnOtherGrids() {
        constexpr double degree = 0.0174533;
        for (const Series& ends :
             {regridded(8, 10, 1.5, 0, 0), regridded(8, 6, 1.7, 0, 0),
              regridded(12, 12, 1.5, 20 * degree, 0), regridded(6, 8, 1.5, 90 * degree, 0),
              regridded(8, 6, 1.5, 0, degree), regridded(8, 6, 1.5, 0, 180 * degree)}) {
            const Study study = Folder(slicesOf(scan(1), 2, 5) + ends).load();
            QCOMPARE(study.stacks.size(), 1U);
            const Stack& stack = *study.stacks[0];
            const Volume<float> truth = cinePixels(6);
            QCOMPARE(stack.pixels.extent(), truth.extent());
            for (std::size_t i = 0; i < truth.size(); ++i)
                VERIFY_NEAR(stack.pixels[i], truth[i], 0.15);
            VERIFY_NEAR(length(stack.geometry.origins[0] - originAt(0)), 0, 0.01);
            QVERIFY(warningsOf(stack).startsWith("Slices 1, 2 had another matrix"));
            QVERIFY(stack.sources[1].resampled && !stack.sources[2].resampled);
            QCOMPARE(concat(stack.sources[1].grid.rows), ends[0].tags.at("Rows"));
            VERIFY_NEAR(
                length(stack.sources[1].grid.centre() - stack.geometry.toPatient({3.5, 2.5}, 1)), 0,
                0.01);
        }
    }

    void joinsEndSlicesUnderAnotherUidOrName() {
        const Series localiser = scan(3, {{"StudyInstanceUID", "2.25.10"}}, 3, 1);
        for (const Series& ends : {slicesOf(scan(2, {{"StudyInstanceUID", "2.25.9"}}), 0, 1),
                                   slicesOf(scan(2, {{"SeriesDescription", "apex"}}), 0, 2)}) {
            const Series all = slicesOf(scan(1), 2, 5) + ends + localiser;
            const Study study = Folder(all).load();
            QVERIFY(study.stacks[0]->pixels == cinePixels(6));
            QCOMPARE(study.stacks[0]->subject.studyUid, "2.25.5");
            QCOMPARE(study.stacks[0]->sources[0].studyUid, ends[0].tags.at("StudyInstanceUID"));
            QCOMPARE(warningsOf(*study.stacks[0]), "");
            QCOMPARE(imagesShown(study), all.size());
        }
    }

    void partsGeMagnitudeFromPhase() {
        Series phase = filled(scan(1, {{"(0043,0010)", "GEMS_PARM_01"}, {"(0043,102f)", "1"}}));
        for (DicomFile& file : phase) {
            file.name += "-phase";
            file.tags["SOPInstanceUID"] += ".1";
        }
        const Study study =
            Folder(scan(1, {{"(0043,0010)", "GEMS_PARM_01"}, {"(0043,102f)", "0"}}) + phase).load();
        QCOMPARE(study.stacks.size(), 2U);
        QVERIFY(study.stacks[0]->pixels == cinePixels(6));
        QVERIFY(causesOf(*study.stacks[1]).contains("phase images"));
    }

    void joinsASeriesForEachPhase() {
        for (const char* declared : {"5", ""}) {
            Series series = scan(1, {{"CardiacNumberOfImages", declared}});
            for (DicomFile& file : series) {
                file.tags["SeriesNumber"] = concat(9 - file.phase);
                file.tags["SeriesInstanceUID"] = concat("2.25.6.", file.phase);
                file.tags["SeriesDescription"] = concat("SA cine ", 20 * file.phase, '%');
            }
            const Study study = Folder(series).load();
            QCOMPARE(study.stacks.size(), 1U);
            QVERIFY(study.stacks[0]->pixels == cinePixels(6));
        }
    }

    void keepsPhasesWhoseTimesTie() {
        for (const char* declared : {"5", ""}) {
            Series series = scan(1, {{"CardiacNumberOfImages", declared}});
            for (DicomFile& file : series) {
                if (file.phase == 2) file.tags["TriggerTime"] = "200";
            }
            const Study study = Folder(series).load();
            QCOMPARE(study.stacks.size(), 1U);
            QVERIFY(study.stacks[0]->pixels == cinePixels(6));
            QCOMPARE(study.stacks[0]->phaseTimesMs, std::vector<double>({0, 200, 400, 600, 800}));
        }
    }

    void asksWhichExamIsMeant() {
        const Tags others[] = {{{"StudyInstanceUID", "2.25.4"}, {"StudyDate", "20250607"}},
                               {{"StudyInstanceUID", "2.25.4"}},
                               {{"StudyDate", "20250607"}},
                               {{"PatientID", "B"}}};
        for (const Tags& tags : others) {
            const Folder folder(scan(1) + filled(scan(2, tags)));
            const Study study = folder.load();
            QCOMPARE(defaultStacks(study), std::vector({0, 1}));
            QVERIFY(study.stacks[0]->pixels == cinePixels(6));
            const QString input = QString::fromStdString(folder.path());
            const CliRun run = runCli({"analyze", input, "-o", input + "out"});
            QVERIFY(run.refused(1, "--stack 0 for patient A on 2024-01-01"));
            const QString date = tags.contains("StudyDate") ? "2025-06-07" : "2024-01-01";
            QVERIFY(run.err.section("--stack 1", 1).contains(date));
            QCOMPARE(runCli({"info", input, "--json"})
                         .json()["stacks"]
                         .toArray()[1]
                         .toObject()["date"]
                         .toString(),
                     date);
        }
        QCOMPARE(defaultStacks(Folder(scan(1) + scan(2, others[0], 3, 1)).load()), std::vector{0});
    }

    void takesOneBeatOfARealTimeCine() {
        const Study study = Folder(realTime(0)).load();
        QCOMPARE(study.stacks.at(0)->pixels.phases(), 10);
        QCOMPARE(causesOf(*study.stacks[0]), "");
        QVERIFY(warningsOf(*study.stacks[0]).contains("several heartbeats"));
        QCOMPARE(study.stacks.at(1)->pixels.phases(), 30);
        QVERIFY(causesOf(*Folder(realTime(3)).load().stacks[0]).contains("several heartbeats"));
    }

    void takesAWholeBeatWhereTriggerTimesStartAgain() {
        Series series = realTime(3);
        for (DicomFile& file : series) {
            file.tags["TriggerTime"] =
                concat((file.phase + 3 * file.slice) % 10 * 100 + file.phase / 4);
        }
        const Study study = Folder(series).load();
        const Stack& stack = *study.stacks[0];
        QCOMPARE(stack.pixels.phases(), 10);
        QCOMPARE(causesOf(stack), "");
        for (int slice = 0; slice < 4; ++slice) QCOMPARE(stack.pixels(0, 0, slice, 4), 300.0F);
        QCOMPARE(imagesShown(study), series.size());
    }

    void namesWhatCannotBeMeasured() {
        Series fifth = scan(1, {}, 6, 20);
        std::erase_if(fifth, [](const DicomFile& file) { return file.phase >= 4; });
        const std::pair<Series, const char*> cases[] = {
            {fifth, "part of a heartbeat"},
            {withTags(fifth, {{"CardiacNumberOfImages", "4"}}), "part of a heartbeat"},
            {scan(1, {{"PixelSpacing", ""}}), "spacing is lost"},
            {scan(1, {{"ImagePositionPatient", ""}}), "no positions"},
            {scan(1, {{"SeriesDescription", "SA tagging"}}), "not a cine"}};
        for (const auto& [series, cause] : cases) {
            QVERIFY2(causesOf(*Folder(series).load().stacks[0]).contains(cause), cause);
        }
        std::erase_if(fifth, [](const DicomFile& file) { return file.phase % 3 != 0; });
        QCOMPARE(causesOf(*Folder(fifth).load().stacks[0]), "");  // two phases are a usual input
    }

    void recoversLostPlacement() {
        Series series = scan(1, {{"ImagePositionPatient", R"(0\0\0)"}});
        for (DicomFile& file : series) {
            file.tags["SliceLocation"] = concat(10 * file.slice);
            if (file.slice == 0) file.tags.erase("PixelSpacing");
        }
        const Study study = Folder(series).load();
        QVERIFY(study.stacks[0]->pixels == cinePixels(6));
        VERIFY_NEAR(study.stacks[0]->geometry.voxelMl(0), 0.0225, 1e-9);
        const Series square =
            scan(1, {{"PixelSpacing", ""}, {"Columns", "6"}, {"ReconstructionDiameter", "9"}});
        QCOMPARE(Folder(square).load().stacks[0]->geometry.spacing.x, 1.5);
    }

    void readsSexAndAge() {
        const auto subject = [](const Tags& tags) {
            return Folder(scan(1, tags, 1, 1)).load().stacks[0]->subject;
        };
        QCOMPARE(subject({{"PatientSex", "F"}}).sex, "F");
        QCOMPARE(subject({{"PatientAge", "045Y"}}).ageYears, 45.0);
        QCOMPARE(subject({{"PatientAge", "018M"}}).ageYears, 1.5);
        VERIFY_NEAR(subject({{"PatientBirthDate", "19740101"}}).ageYears.value_or(0), 50, 0.01);
        QVERIFY(!subject({{"PatientBirthDate", "00000000"}}).ageYears);
    }
};

QTEST_GUILESS_MAIN(ExamsTest)
#include "exams_test.moc"
