"""Checks label files against dcmqi, highdicom and SimpleITK: theirs come in, and ours show rightly.

Usage: MYOFIELD_CLI=$PWD/build/bin/myofield-cli label_files.py [CLASS...]
"""

import itertools
import json
import shutil
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

import export_fixtures as fixtures
import numpy as np
import pydicom
import SimpleITK
from export_fixtures import OBLIQUE, ORIGIN, SPACING, Case, dice
from numpy.testing import assert_allclose, assert_array_equal
from pydicom.dataelem import RawDataElement
from pydicom.tag import Tag
from pydicom.uid import generate_uid
from pynetdicom import evt

ITK: Any = SimpleITK
LABELS = fixtures.small_labels()
WALL, LV, RV = "49848007", "87878005", "53085002"


def dcmqi(program: str, *words: object) -> None:
    command = [Path(sys.executable).parent / program, *words]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr


def itk_image(array: Any) -> Any:
    image = ITK.GetImageFromArray(array)
    image.SetOrigin(ORIGIN.tolist())
    image.SetSpacing(SPACING.tolist())
    image.SetDirection(OBLIQUE.ravel().tolist())
    return image


def only_phase(phase: int) -> Any:
    return LABELS * (np.arange(len(LABELS)) == phase)[:, None, None, None]


class Series(Case):
    def setUp(self) -> None:
        super().setUp()
        self.images = fixtures.small_series(OBLIQUE)
        for image in self.images:
            image.StudyDate = image.PatientBirthDate = ""  # dcmqi refuses invalid ones


class FromDcmqi(Series):
    def write_seg(self, labels: Any, segments: list[tuple[str, str]], *flags: str) -> str:
        """`segments` are the names and codes of the values from 1."""

        def code(value: str) -> dict[str, str]:
            return dict(CodeValue=value, CodingSchemeDesignator="SCT", CodeMeaning="Teil")

        attributes = [
            dict(
                labelID=number,
                SegmentLabel=name,
                SegmentAlgorithmType="MANUAL",
                SegmentedPropertyCategoryCodeSequence=code("123037004"),
                SegmentedPropertyTypeCodeSequence=code(value),
            )
            for number, (name, value) in enumerate(segments, 1)
        ]
        meta = dict(SeriesNumber="3", InstanceNumber="1", segmentAttributes=[attributes])
        (self.folder / "meta.json").write_text(json.dumps(meta))
        ITK.WriteImage(labels, self.folder / "theirs.nrrd")
        dcmqi(
            "itkimage2segimage",
            *["--inputImageList", self.folder / "theirs.nrrd"],
            *["--inputDICOMDirectory", self.folder / "dicom"],
            *["--inputMetadata", self.folder / "meta.json"],
            *["--outputDICOM", self.folder / "theirs.dcm", *flags],
        )
        return "theirs.dcm"

    def setUp(self) -> None:
        super().setUp()
        self.save(self.images)
        self.wall_first = itk_image(np.array([0, 3, 1, 2], np.uint8)[LABELS[2]])

    def test_a_seg_that_names_every_phase(self) -> None:
        seg = self.write_seg(self.wall_first, [("LVM", WALL), ("LV", LV), ("RV", RV)])
        frame = pydicom.dcmread(self.folder / seg).PerFrameFunctionalGroupsSequence[0]
        self.assertEqual(len(frame.DerivationImageSequence[0].SourceImageSequence), 3)
        assert_array_equal(self.fresh_import(seg), only_phase(2))
        moved = self.fresh_import(seg, "--phase", 1)
        assert_array_equal(moved, only_phase(2)[[0, 2, 1]])

    def test_codes_outrank_names_unless_they_are_shared(self) -> None:
        for segments in [
            [("LV", WALL), ("RV", LV), ("Myocardium", RV)],
            [("LVM", LV), ("LV", LV), ("Segment 3", RV)],
            [("Segment 1", LV), ("Segment 2", LV), ("Segment 3", LV)],
        ]:
            seg = self.write_seg(self.wall_first, segments)
            assert_array_equal(self.fresh_import(seg, "--phase", 2), only_phase(2), str(segments))
        seg = self.write_seg(self.wall_first, [("a", LV), ("b", WALL), ("c", RV)])
        said = self.cli("import", "dicom", seg, "-o", "no", status=1)
        self.assertIn("do not fit the anatomy", said)

    def test_a_label_map_is_labels_and_no_image(self) -> None:
        segments = [("LVM", WALL), ("LV", LV), ("RV", RV)]
        seg = self.write_seg(self.wall_first, segments, "--segmentationType", "labelmap")
        self.assertTrue(pydicom.dcmread(self.folder / seg).SOPClassUID.endswith(".66.7"))
        assert_array_equal(self.fresh_import(seg, "--phase", 2), only_phase(2))
        shutil.copy(self.folder / seg, self.folder / "dicom")
        info = self.reply_to("info", "dicom")
        self.assertEqual(len(info["stacks"]), 1)
        self.assertIn("a segmentation", info["skipped"][0]["reason"])

    def test_a_fractional_seg_of_zeros_and_ones(self) -> None:
        self.small_project(OBLIQUE)
        seg = pydicom.dcmread(self.export("seg", "seg.dcm"))
        pixels = seg.pixel_array
        seg.BitsAllocated, seg.BitsStored, seg.HighBit = 8, 8, 7
        seg.MaximumFractionalValue = 255
        seg.SegmentationType = "FRACTIONAL"
        for stored in [pixels, np.where(pixels, 200, 100).astype(np.uint8)]:
            seg.PixelData = stored.tobytes()
            seg.save_as(self.folder / "fractional.dcm")
            assert_array_equal(self.fresh_import("fractional.dcm"), LABELS)

    def test_a_seg_on_a_finer_grid(self) -> None:
        finer = ITK.Expand(self.wall_first, [2, 3, 2], ITK.sitkNearestNeighbor)
        seg = self.write_seg(finer, [("LVM", WALL), ("LV", LV), ("RV", RV)])
        assert_array_equal(self.fresh_import(seg, "--phase", 2), only_phase(2))


class OtherFormats(Series):
    def setUp(self) -> None:
        super().setUp()
        self.save(self.images)

    def test_every_numbering_gives_the_same_heart(self) -> None:
        for numbers in itertools.permutations([1, 2, 3]):
            theirs = np.array([0, *numbers], np.uint8)[LABELS[0]]
            ITK.WriteImage(itk_image(theirs), self.folder / "theirs.nii")
            assert_array_equal(self.fresh_import("theirs.nii"), only_phase(0), str(numbers))

    def test_labels_on_an_upright_grid(self) -> None:
        grid = ITK.Image([140, 160, 150], ITK.sitkUInt8)
        grid.SetOrigin((ORIGIN - [25, 12, 15]).tolist())
        grid.SetSpacing([0.7] * 3)
        upright = ITK.Resample(itk_image(LABELS[1]), grid, interpolator=ITK.sitkNearestNeighbor)
        ITK.WriteImage(upright, self.folder / "theirs.nii")
        got = self.fresh_import("theirs.nii")
        self.assertEqual(np.flatnonzero(got.any((1, 2, 3))).tolist(), [1])
        for label in [1, 2, 3]:
            self.assertGreater(dice(got[1] == label, LABELS[1] == label), 0.97)

    def test_slicers_layers(self) -> None:
        """A filled epicardium overlaps the cavity, so Slicer puts it in a layer of its own."""
        layers = [np.array(table, np.uint8)[LABELS[2]] for table in ([0, 2, 0, 1], [0, 0, 1, 1])]
        image = ITK.Compose([itk_image(layer)[1:, 2:, 1:] for layer in layers])
        coded = f"TerminologyEntry:List~SCT^123037004^Anatomy~SCT^{WALL}^Wand~^^~List~^^~^^|"
        for number, (name, layer, value, tags) in enumerate(
            [("LV", 0, 1, ""), ("RV", 0, 2, ""), ("Segment_3", 1, 1, coded)]
        ):
            fields = dict(ID=number, Name=name, Layer=layer, LabelValue=value, Tags=tags or "|")
            for key, text in fields.items():
                image.SetMetaData(f"Segment{number}_{key}", str(text))
        for compressed in [False, True]:
            ITK.WriteImage(image, self.folder / "theirs.seg.nrrd", compressed)
            assert_array_equal(self.fresh_import("theirs.seg.nrrd"), only_phase(2))

    def test_our_own_contours(self) -> None:
        self.small_project(OBLIQUE)
        self.export("rtstruct", "rt.dcm", "--phase", 2)
        self.export("contours", "one.csv", "--phase", 1)
        text = self.export("contours", "all.csv").read_text()
        (self.folder / "excel.csv").write_text(text.replace(",", ";").replace(".", ","))
        assert_array_equal(self.fresh_import("rt.dcm"), only_phase(2))
        assert_array_equal(self.fresh_import("one.csv"), only_phase(1))
        for name in ["all.csv", "excel.csv"]:
            assert_array_equal(self.fresh_import(name), LABELS)


class Names(Series):
    def test_names_keep_their_bytes(self) -> None:
        yamada = b"\x1b$B;3ED\x1b(J"
        for character_set, name in [
            ("ISO 2022 IR 100", b"M\xfcller^Zo\xeb"),
            ("ISO_IR 203", b"C\xbdur^\xa6ime "),
            (["", "ISO 2022 IR 87"], b"Yamada^Tarou=\x1b$B;3ED\x1b(B^\x1b$BB@O:\x1b(B"),
            (
                ["ISO 2022 IR 13", "ISO 2022 IR 87"],
                b"\xd4\xcf\xc0\xde^\xc0\xdb\xb3=" + yamada + b" ",
            ),
            ("GB18030", "王^小東=乗".encode("gb18030")),
        ]:
            tags = [Tag("PatientName"), Tag("ReferringPhysicianName"), Tag("StudyDescription")]
            shutil.rmtree(self.folder / "dicom", ignore_errors=True)
            for image in self.images:
                image.SpecificCharacterSet = character_set
                for tag in tags:
                    kind = pydicom.datadict.dictionary_VR(tag)
                    image[tag] = RawDataElement(
                        tag, kind, len(name), b"#" * len(name), 0, False, True
                    )
            self.save(self.images)
            for path in (self.folder / "dicom").iterdir():
                path.write_bytes(path.read_bytes().replace(b"#" * len(name), name))
            shutil.rmtree(self.folder / "work", ignore_errors=True)
            self.small_project(OBLIQUE)
            for kind in ["seg", "rtstruct"]:
                result: Any = pydicom.dcmread(self.export(kind, "result.dcm"))
                self.assertEqual([result.get_item(tag).value for tag in tags], [name] * 3)
                self.assertEqual(result.SpecificCharacterSet, character_set)


class Sent(Series):
    """What `pacs send` makes of a project is what the window sends."""

    def sent(self, kind: str) -> list[Any]:
        results = []

        def store(event: Any) -> int:
            path = self.folder / f"{kind}/{event.request.AffectedSOPInstanceUID}.dcm"
            path.write_bytes(event.encoded_dataset())
            results.append(pydicom.dcmread(path))
            return 0

        (self.folder / kind).mkdir()
        self.serve({evt.EVT_C_STORE: store})
        self.pacs("send", "work/study.myofield", "--format", kind)
        self.assertEqual(len({result.SeriesInstanceUID for result in results}), len(results))
        return results

    def shown_by_ohif(self, segs: list[Any]) -> dict[str, Any]:
        """By its source, it lays each frame on the image that it names, pixel for pixel, if that
        is of the first series named. Another matrix or orientation is an error."""
        shown: dict[str, Any] = {}
        for seg in segs:
            series = seg.ReferencedSeriesSequence[0].SeriesInstanceUID
            images = {i.SOPInstanceUID: i for i in self.images if i.SeriesInstanceUID == series}
            plane = seg.SharedFunctionalGroupsSequence[0].PlaneOrientationSequence[0]
            for frame, pixels in zip(
                seg.PerFrameFunctionalGroupsSequence, seg.pixel_array, strict=True
            ):
                source = frame.DerivationImageSequence[0].SourceImageSequence[0]
                image = images[source.ReferencedSOPInstanceUID]
                self.assertEqual(seg.StudyInstanceUID, image.StudyInstanceUID)
                self.assertEqual(pixels.shape, image.pixel_array.shape)
                assert_allclose(
                    plane.ImageOrientationPatient, image.ImageOrientationPatient, atol=1e-3
                )
                number = frame.SegmentIdentificationSequence[0].ReferencedSegmentNumber
                shown[image.SOPInstanceUID] = shown.get(image.SOPInstanceUID, 0) + number * pixels
        return shown

    def shown_by_dcmqi(self, segs: list[Any]) -> dict[str, Any]:
        """Its volume of each SEG, on each image that the SEG names."""
        shown = {}
        for seg in segs:
            out = self.folder / seg.SOPInstanceUID
            out.mkdir()
            dcmqi(
                "segimage2itkimage",
                "--inputDICOM",
                seg.filename,
                "--outputDirectory",
                out,
                "--mergeSegments",
            )
            (volume,) = map(ITK.ReadImage, out.glob("*.nrrd"))
            named = {
                i.ReferencedSOPInstanceUID
                for i in seg.ReferencedSeriesSequence[0].ReferencedInstanceSequence
            }
            for header in fixtures.read_headers(self.folder / "dicom"):
                if header.SOPInstanceUID in named:
                    image = ITK.ReadImage(header.filename)
                    on_image = ITK.Resample(volume, image, interpolator=ITK.sitkNearestNeighbor)
                    shown[header.SOPInstanceUID] = ITK.GetArrayFromImage(on_image)[0]
        return shown

    def check_sent(self, count: int, least_dice: float = 1) -> None:
        """The greys of the images tell where each label belongs. ED is phase 0, and ES 2."""
        self.save(self.images)
        self.small_project(OBLIQUE)
        segs = self.sent("seg")
        self.assertEqual(len(segs), count)
        for shown in [self.shown_by_ohif(segs), self.shown_by_dcmqi(segs)]:
            for index, image in enumerate(self.images):
                drawn = shown.get(image.SOPInstanceUID, np.zeros_like(image.pixel_array))
                if index // 5 == 1 or index % 5 == 0:
                    self.assertFalse(drawn.any())
                    continue
                for label, grey in [(2, 100), (3, 500)]:
                    score = dice(drawn == label, image.pixel_array == grey)
                    self.assertGreaterEqual(score, least_dice, (index, label))

        structure_sets = self.sent("rtstruct")
        self.assertEqual(len(structure_sets), count)
        whole = pydicom.dcmread(self.export("rtstruct", "whole.dcm"))
        images = {image.SOPInstanceUID: image for image in self.images}
        for result in [whole, *structure_sets]:
            for contour in result.ROIContourSequence[2].ContourSequence:
                image = images[contour.ContourImageSequence[0].ReferencedSOPInstanceUID]
                normal = np.cross(*np.reshape(image.ImageOrientationPatient, (2, 3)))
                points = np.reshape(contour.ContourData, (-1, 3)) - image.ImagePositionPatient
                assert_allclose(points @ normal, 0, atol=1e-3)

        self.export("seg", "whole-seg.dcm")
        assert_array_equal(self.fresh_import("whole-seg.dcm"), LABELS)
        for kind in ["seg", "rtstruct"]:
            back = self.fresh_import(kind)
            self.assertFalse(back[1].any())
            for label, phase, slice_ in itertools.product([2, 3], [0, 2], range(1, 5)):
                score = dice(back[phase, slice_] == label, LABELS[phase, slice_] == label)
                self.assertGreaterEqual(score, least_dice, (kind, label, phase, slice_))

    def test_one_series(self) -> None:
        self.check_sent(2)

    def test_a_series_for_each_slice(self) -> None:
        series = [generate_uid() for _ in range(5)]
        for index, image in enumerate(self.images):
            image.SeriesInstanceUID = series[index % 5]
        self.check_sent(8)


if __name__ == "__main__":
    unittest.main()
