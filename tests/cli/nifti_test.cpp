#include <QJsonArray>
#include <QTemporaryDir>

#include "core/base/masks.hpp"
#include "core/formats/files/input.hpp"
#include "core/formats/load.hpp"
#include "core/formats/nifti/nifti.hpp"
#include "core/formats/nifti/nifti_geometry.hpp"
#include "core/formats/nifti/nifti_header.hpp"
#include "core/heart/phantom/phantom.hpp"
#include "tests/support/damage.hpp"
#include "tests/support/test_support.hpp"

using namespace myofield;

/// NIfTI files as other programs leave them.
class NiftiTest : public QObject {
    Q_OBJECT

    QTemporaryDir folder_;
    study::Phantom phantom_ = study::makePhantom({.size = 96, .slices = 6, .phases = 12});
    const Stack& cine_ = *phantom_.stack;

    std::string at(const char* name) const { return folder_.filePath(name).toStdString(); }

    /// Runs a command whose words that start with @ are files in the folder.
    test::CliRun run(const std::string& line) const {
        QStringList words = QString::fromStdString(line).split(' ');
        words.replaceInStrings("@", folder_.path() + '/');
        return test::runCli(words + QStringList{"--json"});
    }

    template <class Edit>
    void save(const char* name, const Volume<float>& pixels, Edit edit) const {
        const Extent& size = pixels.extent();
        io::NiftiHeader header{
            .dim = {4, size.columns, size.rows, size.slices, size.phases, 1, 1, 1},
            .datatype = io::NiftiHeader::Float32,
            .geometry = io::toNiftiGeometry(cine_.geometry, 0)};
        edit(header);
        std::string bytes = io::formatNiftiHeader(header, "");
        bytes.append(reinterpret_cast<const char*>(pixels.data()), pixels.size() * sizeof(float));
        test::overwrite(at(name), bytes);
    }

    template <class Edit>
    Stack loaded(const Volume<float>& pixels, Edit edit) const {
        save("edited.nii", pixels, edit);
        return *load::loadStudy(at("edited.nii")).stacks[0];
    }

    /// The cine, with its slices on that axis.
    void saveReoriented(const char* name, int axis) const {
        const Extent& size = cine_.pixels.extent();
        Volume<float> turned(axis == 0 ? Extent{size.slices, size.columns, size.rows, size.phases}
                                       : Extent{size.columns, size.slices, size.rows, size.phases});
        for (int frame = 0; frame < size.slices * size.phases; ++frame) {
            const int slice = frame % size.slices;
            const int phase = frame / size.slices;
            for (int y = 0; y < size.rows; ++y) {
                for (int x = 0; x < size.columns; ++x) {
                    (axis == 0 ? turned(slice, x, y, phase) : turned(x, slice, y, phase)) =
                        cine_.pixels(x, y, slice, phase);
                }
            }
        }
        save(name, turned, [&](io::NiftiHeader& header) {
            NiftiGeometry& geometry = header.geometry;
            geometry.qformCode = 0;
            for (float* three : {&geometry.pixdim[1], &geometry.sform[0], &geometry.sform[4],
                                 &geometry.sform[8]}) {
                std::rotate(three + axis, three + 2, three + 3);
            }
        });
    }

    io::NiftiHeader headerOf(const char* name) const {
        return io::parseNiftiHeader(io::readFile(at(name)));
    }

private Q_SLOTS:
    void findsSlicesOnAnyAxis() {
        for (const int axis : {0, 1}) {
            saveReoriented("turned.nii", axis);
            const Stack stack = io::readNifti(at("turned.nii"));
            QCOMPARE(stack.geometry.sliceAxis(), axis);
            QVERIFY(stack.pixels == cine_.pixels);
            VERIFY_NEAR(
                length(stack.geometry.toPatient({9, 5}, 4) - cine_.geometry.toPatient({9, 5}, 4)),
                0, 1e-3);
            QCOMPARE(run("convert @turned.nii -o @same.nii").status, 0);
            QVERIFY(io::readFile(at("same.nii")).substr(352) ==
                    io::readFile(at("turned.nii")).substr(352));
            QCOMPARE(run("filter dct-encode @turned.nii -o @coded.dct").status, 0);
            QCOMPARE(run("filter dct-decode @coded.dct -o @decoded.nii").status, 0);
            for (const char* name : {"same.nii", "decoded.nii"}) {
                QVERIFY(headerOf(name).dim == headerOf("turned.nii").dim);
                QVERIFY(headerOf(name).geometry == headerOf("turned.nii").geometry);
            }
        }
    }

    void takesPointsAndMasksInTheFilesOwnAxes() {
        saveReoriented("turned.nii", 0);
        const PixelIndex seed = nearestPixel(phantom_.lvSeed);
        const int slice = phantom_.seedSlice;
        for (const std::string& start : {concat("--seed ", slice, ',', seed.x, ',', seed.y),
                                         concat("--seed ", seed.x, ',', seed.y, ',', slice)}) {
            QFile::remove(folder_.filePath("mask.nii"));
            QCOMPARE(run("segment @turned.nii -o @mask.nii " + start).status, 0);
            QCOMPARE(headerOf("mask.nii").dim[1], 6);
            VERIFY_BETWEEN(dice(io::readNiftiLabels(at("mask.nii")).frame(slice),
                                maskOfLabel(phantom_.labels.frame(slice), LvCavity)),
                           0.9, 1);
        }
        QCOMPARE(run("motion @turned.nii @turned.nii -o @field.nii --warp @mask.nii --warped "
                     "@warped.nii")
                     .status,
                 0);
        QVERIFY(io::readNiftiLabels(at("warped.nii")) == io::readNiftiLabels(at("mask.nii")));
        QCOMPARE(headerOf("field.nii").dim[1], 6);
    }

    void inventsNoTimes() {
        constexpr int mmAndSeconds = 10;
        const auto withStep = [&](float seconds, const char* description) {
            return loaded(cine_.pixels, [&](io::NiftiHeader& header) {
                header.geometry.units = mmAndSeconds;
                header.geometry.pixdim[4] = seconds;
                header.description = description;
            });
        };
        VERIFY_NEAR(withStep(0.07F, "").phaseTimesMs.at(1), 70, 1e-3);
        QVERIFY(withStep(0.0038F, "").phaseTimesMs.empty());
        const Stack converted = withStep(0.04F, "TE=1.5;Time=104302.015");
        QVERIFY(converted.phaseTimesMs.empty() && converted.unusable.empty());
        // The output repeats pixdim[4], and must not turn it into a time either.
        io::writeNifti(at("again.nii"), converted.pixels, converted.geometry);
        QVERIFY(io::readNifti(at("again.nii")).phaseTimesMs.empty());
    }

    void repairsSpacing() {
        using Edit = void (*)(NiftiGeometry&);
        const Edit edits[] = {[](NiftiGeometry& header) {
                                  header.pixdim = {1, 1, 1, 1, 1};
                              },
                              [](NiftiGeometry& header) { header.pixdim[3] = 0; },
                              [](NiftiGeometry& header) { header.units = 1; },
                              [](NiftiGeometry& header) {
                                  for (int axis = 1; axis < 4; ++axis) header.pixdim[axis] /= 1000;
                                  for (float& value : header.sform) value /= 1000;
                              }};
        for (const Edit edit : edits) {
            const Stack stack =
                loaded(cine_.pixels, [&](io::NiftiHeader& header) { edit(header.geometry); });
            VERIFY_NEAR(stack.geometry.voxelMl(2) / cine_.geometry.voxelMl(2), 1, 1e-4);
            QVERIFY(stack.unusable.empty() && stack.warnings.size() == 1);
        }
    }

    void namesWhatCannotBeMeasured() {
        const auto causes = [&](const Volume<float>& pixels, auto edit) {
            return QString::fromStdString(join(loaded(pixels, edit).unusable, "\n"));
        };
        const auto asItIs = [](io::NiftiHeader&) {};
        QCOMPARE(causes(cine_.pixels, asItIs), "");
        const auto deep = study::makePhantom({.size = 96, .slices = 16, .phases = 2}).stack;
        QCOMPARE(causes(deep->pixels,
                        [&](io::NiftiHeader& header) {
                            header.geometry = io::toNiftiGeometry(deep->geometry, 0);
                        }),
                 "");
        QVERIFY(causes(cine_.pixels, [](io::NiftiHeader& header) {
                    header.geometry = {.pixdim = {1, 1, 1, 1, 1}};
                }).contains("spacing seems lost"));

        Volume<float> timeAsSlices({96, 96, 12});
        Volume<float> threeBeats({96, 96, 6, 36});
        for (int phase = 0; phase < 36; ++phase) {
            timeAsSlices.setFrame(phase % 12, 0, cine_.pixels.frame(3, phase % 12));
            for (int slice = 0; slice < 6; ++slice) {
                threeBeats.setFrame(slice, phase, cine_.pixels.frame(slice, phase % 12));
            }
        }
        QVERIFY(causes(timeAsSlices, asItIs).contains("stored as slices"));
        QVERIFY(causes(threeBeats, asItIs).contains("several heartbeats, of about 12 frames"));
        const QJsonObject listed = run("info @edited.nii").json()["stacks"].toArray()[0].toObject();
        QCOMPARE(listed["usable"].toBool(true), false);
    }
};

QTEST_GUILESS_MAIN(NiftiTest)
#include "nifti_test.moc"
