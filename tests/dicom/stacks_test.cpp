#include "core/base/text.hpp"
#include "core/formats/load.hpp"
#include "tests/dicom/series.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;
using namespace myofield::test;

namespace {

/// Whether the study is makeCine()'s stack, with a warning that holds `warning`, or with none.
/// A repeat adds one stack, for the other take.
bool isTheCine(const Study& study, const QString& warning = {}) {
    const Stack& stack = *study.stacks.front();
    const QString said = warningsOf(stack);
    const bool same = study.stacks.size() == (said.contains("twice") ? 2 : 1) &&
                      stack.pixels == cinePixels() &&
                      length(stack.geometry.origins.back() - originAt(30)) < 0.6 &&
                      (warning.isEmpty() ? said.isEmpty() : said.contains(warning));
    if (!same) {
        qWarning("%zu stacks, the first of %s: %s", study.stacks.size(),
                 toText(stack.pixels.extent()).c_str(), qPrintable(said));
    }
    return same;
}

Series blanked(Series series) {
    for (DicomFile& file : series) std::fill(file.pixels.begin(), file.pixels.end(), 7);
    return series;
}

Series without(Series series, int slice, std::initializer_list<int> phases = {0, 1, 2, 3, 4}) {
    std::erase_if(series, [&](const DicomFile& file) {
        return file.slice == slice && std::count(phases.begin(), phases.end(), file.phase) > 0;
    });
    return series;
}

/// The phase of makeCine() that each frame of the slice shows.
std::vector<int> phasesShown(const Stack& stack, int slice) {
    std::vector<int> phases(stack.pixels.phases());
    for (int phase = 0; phase < stack.pixels.phases(); ++phase) {
        phases[phase] = static_cast<int>(stack.pixels(0, 0, slice, phase)) % 1000 / 100;
    }
    return phases;
}

}  // namespace

class StacksTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void describesTheStack() {
        const Folder folder(withTags(makeCine(), {{"NominalInterval", "800"},
                                                  {"PatientName", "Test^Heart"},
                                                  {"PatientSize", "1.8"},
                                                  {"PatientWeight", "75"}}));
        const Study study = folder.load();
        QVERIFY(isTheCine(study));
        const Stack& stack = *study.stacks[0];
        QCOMPARE(stack.view, CardiacView::ShortAxis);
        QVERIFY(stack.geometry.oriented);
        VERIFY_NEAR(stack.geometry.spacing.z, 10, 1e-9);
        QCOMPARE(stack.phaseTimesMs, std::vector<double>({0, 50, 100, 150, 200}));
        QCOMPARE(stack.heartRateBpm, 75.0);
        QCOMPARE(stack.subject.patientName, "Test^Heart");
        QCOMPARE(stack.subject.heightCm, 180.0);
        QCOMPARE(stack.subject.weightKg, 75.0);
        QCOMPARE(stack.sources.at(3 * 4 + 1).file, folder.path("series1-1-3.dcm"));
        QCOMPARE(stack.sources.at(3 * 4 + 1).sopInstanceUid, "2.25.7.1.8");
    }

    void ignoresNamesFoldersAndNumbers() {
        Series series = makeCine();
        for (int i = 0; DicomFile & file : series) {
            const int shuffled = i++ * 7 % 20;
            file.name = concat("a/", shuffled % 3, "/IM", shuffled);
            file.tags["InstanceNumber"] = concat(20 - shuffled);
            file.tags["SliceLocation"] = concat(-3 * file.slice);
        }
        QVERIFY(isTheCine(Folder(series).load()));
    }

    void opensADicomdirAsItsFolder() {
        const DicomFile index{
            .name = "DICOMDIR",
            .tags = {{"DirectoryRecordSequence[0].DirectoryRecordType", "PATIENT"}}};
        const Folder folder(makeCine() + Series{index});
        QVERIFY(isTheCine(load::loadStudy(folder.path("DICOMDIR"))));
        QCOMPARE(folder.load().skipped.at(0).reason, "it is a DICOMDIR index, not an image");
    }

    void readsAZipWithoutExtracting() {
        const Series series = makeCine();
        const Folder folder(series);
        std::map<std::string, std::string> files{{"notes.txt", "hello"}};
        for (const DicomFile& file : series) files["../été/" + file.name] = folder.read(file.name);
        const Folder holder;
        const Study study = load::loadStudy(holder.zip(files), {}, 2);
        QVERIFY(isTheCine(study));
        QCOMPARE(study.skipped.at(0).file, "notes.txt");
        QVERIFY(!QFile::exists(QString::fromStdString(holder.path("../été"))));
    }

    void joinsOneSeriesPerSliceWithItsOwnTimes() {
        Series series;
        for (int slice = 0; slice < 4; ++slice) {
            series = series + onlySlice(makeCine(4, 5, 9 - slice), slice);
        }
        for (DicomFile& file : series) {
            file.tags["TriggerTime"] = concat(3 * file.slice + (40 + 9 * file.slice) * file.phase);
            file.tags["SeriesDescription"] = concat("cine_b", file.slice);
            file.tags["AcquisitionNumber"] = concat(file.phase);
            file.tags["ImageOrientationPatient"] =
                concat("0.8000", file.slice, R"(\0.6\0\-0.36\0.48\-0.8)");
        }
        QVERIFY(isTheCine(Folder(series).load()));
    }

    void ranksPhasesByOtherMarks() {
        const std::pair<std::map<std::string, std::string>, std::string> marks[] = {
            {{{"(0019,0010)", "GEMS_ACQU_01"}}, "(0019,10d7)"},
            {{{"(2001,0011)", "Philips Imaging DD 001"}}, "(2001,1108)"},
            {{}, "TemporalPositionIdentifier"}};
        for (const auto& [creator, tag] : marks) {
            Series series = withTags(makeCine(), creator);
            for (DicomFile& file : series) {
                file.tags.erase("TriggerTime");
                file.tags[tag] = concat(file.phase + 1);
                file.tags["InstanceNumber"] = concat(9 - file.phase);
            }
            const Study study = Folder(series).load();
            QVERIFY2(isTheCine(study), tag.c_str());
            QVERIFY(study.stacks[0]->phaseTimesMs.empty());
        }
        QVERIFY(isTheCine(Folder(withTags(makeCine(), {{"TriggerTime", ""}})).load(), "no timing"));
    }

    void setsOtherViewsAndFilesApart() {
        const Series longAxis = withTags(
            makeCine(1, 30, 2), {{"ImageOrientationPatient", R"(0.8\0.6\0\-0.48\0.64\0.6)"}});
        const Series localiser = blanked(makeCine(3, 1, 3));  // on the cine's own planes, and later
        const Series otherMatrix = withTags(makeCine(2, 2, 4), {{"Rows", "8"}, {"Columns", "6"}});
        const Series tagging = withTags(makeCine(2, 5, 5), {{"SequenceName", "*fl2d1"}});
        const Series flow = withTags(makeCine(1, 5, 6), {{"ImageType", R"(ORIGINAL\PRIMARY\P)"}});
        const DicomFile report{
            .name = "report",
            .tags = {{"SOPClassUID", "1.2.840.10008.5.1.4.1.1.88.11"}, {"Modality", "SR"}}};
        const Folder folder(makeCine() + longAxis + localiser + otherMatrix + tagging + flow +
                            Series{report});
        folder.write("thumbs.db", std::string(500, 'x'));
        const Study study = folder.load();
        QCOMPARE(study.stacks.size(), 6U);
        QVERIFY(isTheCine({{study.stacks[0]}}));
        QVERIFY(std::ranges::any_of(study.stacks, [](const auto& stack) {
            return stack->view == CardiacView::LongAxis && stack->pixels.phases() == 30;
        }));
        QCOMPARE(study.skipped.size(), 2U);
        QCOMPARE(study.skipped[0].reason, "it is a structured report, not an image");
        QCOMPARE(study.skipped[1].reason, "it is not a DICOM file");
    }

    void takesTheLaterOfTwoSeries() {
        const QString warning = "Slice 3 was acquired twice";
        const Series rest = without(makeCine(), 2);
        const Series stale = blanked(onlySlice(makeCine(), 2));
        const Series again = onlySlice(makeCine(4, 5, 2), 2);
        QVERIFY(isTheCine(Folder(rest + stale + again).load(), warning));
        const Series shifted = withTags(again, {{"ImagePositionPatient", positionText(20.2)}});
        QVERIFY(isTheCine(Folder(rest + stale + shifted).load(), warning));

        // The clock outranks the series number, and the date the time of day.
        const Series afterMidnight =
            withTags(makeCine(), {{"AcquisitionDate", "20240102"}, {"AcquisitionTime", "000100"}});
        const Series before = withTags(
            blanked(again), {{"AcquisitionDate", "20240101"}, {"AcquisitionTime", "235900.5"}});
        QVERIFY(isTheCine(Folder(afterMidnight + before).load(), warning));

        const Series brokenOff = without(blanked(again), 2, {2, 3, 4});
        QVERIFY(isTheCine(Folder(makeCine() + brokenOff).load(), "an earlier one is used"));
    }

    void takesTheLaterWithinOneSeries_data() {
        QTest::addColumn<QString>("mark");
        QTest::addColumn<int>("shiftMs");
        QTest::addColumn<QString>("declared");
        for (const char* mark : {"AcquisitionTime", "AcquisitionNumber", "InstanceNumber"}) {
            QTest::addRow("%s, same times", mark) << mark << 0 << "5";
            QTest::addRow("%s, other times", mark) << mark << 7 << "5";
            QTest::addRow("%s, no count", mark) << mark << 7 << "";
        }
    }
    void takesTheLaterWithinOneSeries() {
        QFETCH(QString, mark);
        QFETCH(int, shiftMs);
        QFETCH(QString, declared);
        Series again = onlySlice(makeCine(), 1);
        for (DicomFile& file : again) {
            file.name += "-again";
            file.tags["SOPInstanceUID"] += ".2";
            file.tags["TriggerTime"] = concat(50 * file.phase + shiftMs);
            file.tags[mark.toStdString()] =
                concat(120000 + (mark == "InstanceNumber" ? file.phase : 0));
        }
        const Series all = without(makeCine(), 1) + blanked(onlySlice(makeCine(), 1)) + again;
        QVERIFY(isTheCine(
            Folder(withTags(all, {{"CardiacNumberOfImages", declared.toStdString()}})).load(),
            "Slice 2 was acquired twice"));
    }

    void takesTheLaterOfTwoStills() {
        const Series stills = withTags(makeCine(4, 1), {{"AcquisitionTime", "120500"}});
        for (const char* trigger : {"0", "30"}) {
            Series stale = withTags(blanked(onlySlice(stills, 2)),
                                    {{"AcquisitionTime", "120000"}, {"TriggerTime", trigger}});
            stale[0].name = "stale";
            const Study study = Folder(stills + stale).load();
            QVERIFY(study.stacks.at(0)->pixels == cinePixels(4, 1));
            QVERIFY(warningsOf(*study.stacks[0]).contains("Slice 3 was acquired twice"));
        }
    }

    void countsCopiesOnce() {
        Series copies = makeCine();
        for (DicomFile& file : copies) file.name = "copy/" + file.name;
        QVERIFY(isTheCine(Folder(makeCine() + copies).load()));
    }

    void survivesAnonymisedUids() {
        Series series = withTags(makeCine(), {{"SOPInstanceUID", "2.25.1"}});
        for (DicomFile& file : series) {
            file.tags["SeriesInstanceUID"] = concat("2.25.", file.slice, '.', file.phase);
        }
        QVERIFY(isTheCine(Folder(series).load()));
    }

    void keepsTruePositionsAroundAMissingSlice() {
        const Study study = Folder(without(makeCine(6), 2)).load();
        const Geometry& geometry = study.stacks.at(0)->geometry;
        QCOMPARE(warningsOf(*study.stacks[0]),
                 "The gap between slices 2 and 3 is 20.0 mm, not 10.0 mm: a slice may be missing.");
        VERIFY_NEAR(geometry.spacing.z, 10, 1e-9);
        VERIFY_NEAR(length(geometry.origins.at(2) - originAt(30)), 0, 1e-9);
        double depth = 0;
        for (int slice = 0; slice < 5; ++slice) depth += geometry.slabMm(slice);
        VERIFY_NEAR(depth, 60, 1e-9);
    }

    void keepsUnevenGaps() {
        Series series = makeCine();
        const double depths[] = {0, 8, 19, 27};
        for (DicomFile& file : series) {
            file.tags["ImagePositionPatient"] = positionText(depths[file.slice]);
        }
        const Study study = Folder(series).load();
        QVERIFY(warningsOf(*study.stacks[0]).contains("between slices 2 and 3 is 11.0 mm"));
        VERIFY_NEAR(study.stacks[0]->geometry.spacing.z, 8, 1e-9);
        VERIFY_NEAR(study.stacks[0]->geometry.slabMm(1), 9.5, 1e-9);
    }

    void keepsPhasesInPlaceWhereSomeAreLost() {
        for (const char* declared : {"5", ""}) {
            for (int lost = 0; lost < 5; ++lost) {
                const Series series = withTags(makeCine(), {{"CardiacNumberOfImages", declared}});
                const Study study = Folder(without(series, 1, {lost})).load();
                QCOMPARE(study.stacks.size(), 1U);
                std::vector<int> shown = phasesShown(*study.stacks[0], 1);
                QVERIFY(shown[lost] == (lost + 1) % 5 || shown[lost] == (lost + 4) % 5);
                shown[lost] = lost;
                QCOMPARE(shown, std::vector<int>({0, 1, 2, 3, 4}));
                const QString said = warningsOf(*study.stacks[0]);
                QVERIFY(said.startsWith("Slice 2 has only 4 of the 5 phases"));
                QVERIFY(said.endsWith(QString("phase %1.").arg(lost + 1)));
            }
        }
    }

    void spreadsACoarserSliceOverTheBeat() {
        Series coarse = onlySlice(makeCine(4, 3, 2), 3);
        for (DicomFile& file : coarse) file.tags["TriggerTime"] = concat(83 * file.phase);
        const Study study = Folder(without(makeCine(), 3) + coarse).load();
        QCOMPARE(phasesShown(*study.stacks.at(0), 3), std::vector<int>({0, 1, 1, 2, 2}));
        QVERIFY(warningsOf(*study.stacks[0]).contains("Slice 4 has 3 phases, not 5"));
    }

    void loadsAroundATruncatedFile() {
        const Folder folder(makeCine());
        const std::string name = "series1-2-3.dcm";
        const std::string whole = folder.read(name);
        for (const std::size_t kept :
             {std::size_t{0}, std::size_t{60}, whole.size() / 2, whole.size() - 9}) {
            folder.write(name, whole.substr(0, kept));
            const Study study = folder.load();
            QCOMPARE(study.stacks.at(0)->pixels.extent(), cinePixels().extent());
            QCOMPARE(phasesShown(*study.stacks[0], 2)[4], 4);
            QCOMPARE(study.skipped.at(0).file, name);
            QVERIFY(warningsOf(*study.stacks[0]).contains("Skipped 1 damaged file"));
            QVERIFY(!warningsOf(*study.stacks[0]).contains("series1"));
        }
    }

    void readsEnhancedFilesInEitherOrder() {
        Series slicesFastest = makeCine();
        std::stable_sort(slicesFastest.begin(), slicesFastest.end(),
                         [](const DicomFile& a, const DicomFile& b) { return a.phase > b.phase; });
        for (const Series& frames : {makeCine(), slicesFastest}) {
            for (const char* mark :
                 {"CardiacSynchronizationSequence[0].NominalCardiacTriggerDelayTime",
                  "FrameContentSequence[0].TemporalPositionIndex"}) {
                const Study study = Folder({enhancedFile(frames, mark)}).load();
                QVERIFY(isTheCine(study));
                const DicomFile& named = frames.at(study.stacks[0]->sources.at(2 * 4 + 3).frame);
                QCOMPARE(std::pair(named.slice, named.phase), std::pair(3, 2));
            }
        }
    }

    void takesTheRowSpacingFirst() {
        const Study study = Folder(withTags(makeCine(), {{"PixelSpacing", R"(2\1.25)"}})).load();
        const Geometry& geometry = study.stacks.at(0)->geometry;
        QCOMPARE(geometry.spacing.x, 1.25);
        QCOMPARE(geometry.spacing.y, 2.0);
        const Vector3 oneRowDown = geometry.toPatient({0, 1}, 0) - originAt(0);
        VERIFY_NEAR(length(oneRowDown - Vector3{-0.72, 0.96, -1.6}), 0, 1e-9);
    }

    void acceptsForeignTextAndInvalidDates() {
        const std::array<std::string, 3> cases[] = {
            {"ISO_IR 100", "J\xe9r\xf4me", "Jérôme"},
            {"", "J\xe9r\xf4me", "Jérôme"},
            {"ISO_IR 192", "王^小東", "王^小東"},
            {"\\ISO 2022 IR 87", "Yamada=\x1b$B;3ED\x1b(B", "Yamada=山田"},
            {"ISO 2022 IR 100", "M\xfcller", "Müller"},
            {"ISO_IR 203", "C\xbdur", "Cœur"},
            {"ISO 2022 IR 13\\ISO 2022 IR 87", "\xd4\xcf=\x1b$B;3ED\x1b(J", "ﾔﾏ=山田"},
            {"\\ISO 2022 IR 149", "Hong=\x1b$)C\xc8\xab", "Hong=홍"},
            {"ISO_IR 192", "Broken\xff", "Broken?"}};
        for (const auto& [characterSet, stored, expected] : cases) {
            Series series = withTags(makeCine(), {{"SpecificCharacterSet", characterSet},
                                                  {"PatientName", stored},
                                                  {"StudyDate", "20120000"},
                                                  {"AcquisitionDate", "20120000"}});
            for (DicomFile& file : series) file.name = "cœur 心臓/" + file.name;
            const Study study = Folder(series).load();
            QVERIFY(isTheCine(study));
            QCOMPARE(study.stacks[0]->subject.patientName, expected);
        }
    }

    void neverMixesPatients() {
        Series other = blanked(withTags(makeCine(3), {{"PatientID", "B"}}));
        for (DicomFile& file : other) file.name += "-b";
        const Study study = Folder(makeCine() + other).load();
        QCOMPARE(study.stacks.size(), 2U);
        QVERIFY(isTheCine({{study.stacks[0]}}, "2 patients"));
        QCOMPARE(study.stacks[1]->subject.patientId, "B");
        QVERIFY(study.stacks[1]->pixels == Volume<float>(cinePixels(3).extent(), 7));
    }

    void keepsSlicesApartWithoutAnOrientation() {
        for (const char* cosines : {"", R"(0\0\0\0\0\0)"}) {
            const Series cine =
                withTags(makeCine(), {{"ImageOrientationPatient", cosines}, {"SliceLocation", ""}});
            const Study study = Folder(cine).load();
            QVERIFY(study.stacks.at(0)->pixels.extent() == cinePixels().extent());
            VERIFY_NEAR(study.stacks[0]->geometry.spacing.z, 10, 0.001);
        }
    }

    void stacksImagesWithoutGeometry() {
        const Series bare = withTags(makeCine(4, 1), {{"ImagePositionPatient", ""}});
        const Study study = Folder(bare).load();
        QVERIFY(study.stacks.at(0)->pixels == cinePixels(4, 1));
        QVERIFY(!study.stacks[0]->geometry.oriented);
        QVERIFY(warningsOf(*study.stacks[0]).contains("no position"));
    }
};

QTEST_GUILESS_MAIN(StacksTest)
#include "stacks_test.moc"
