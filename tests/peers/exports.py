"""Checks exports and imports against highdicom, dciodvfy, plastimatch, SimpleITK and FFmpeg.

Usage: MYOFIELD_CLI=$PWD/build/bin/myofield-cli [MYOFIELD_DATA=...] exports.py [CLASS...]
"""

import gzip
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import Any

import export_fixtures as fixtures
import highdicom
import numpy as np
import PIL.Image
import pydicom
import SimpleITK
from export_fixtures import AXIAL, OBLIQUE, Case, cine_order, dice, load_labels, read_headers
from numpy.testing import assert_array_equal
from pydicom.sr.coding import Code

ITK: Any = SimpleITK
LABELS = fixtures.small_labels()
DATA = Path(os.environ.get("MYOFIELD_DATA", "")).absolute()


def output_of(*words: object) -> str:
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, errors="replace")
    return done.stdout + done.stderr


class Checks(Case):
    def check_valid(self, path: Path, kind: str, images: list[Any]) -> None:
        """A source's malformed UID has to be repeated. Any other error is ours."""
        keys = ["SOPInstanceUID", "SeriesInstanceUID", "StudyInstanceUID", "FrameOfReferenceUID"]
        inherited = {str(image.get(key)) for image in images for key in keys}
        lines = output_of("dciodvfy", path).splitlines()
        self.assertIn(kind, lines)
        errors = [line for line in lines if line.startswith("Error")]
        ours = [line for line in errors if not inherited & set(re.findall("<(.*?)>", line))]
        summary = "Error - Dicom dataset contains invalid data values for Value Representations"
        self.assertEqual(ours, [summary] if len(ours) < len(errors) else [])

    def check_dicom(self, images: list[Any], labels: Any, frames: Any = None) -> None:
        """`images` are in the labels' order, as are `frames` if all lie in one file."""
        path = self.export("seg", "seg.dcm")
        seg: Any = highdicom.seg.segread(path)
        self.assertEqual(list(seg.segment_numbers), [1, 2, 3])
        self.assertEqual(seg.FrameOfReferenceUID, images[0].FrameOfReferenceUID)
        uids = [image.SOPInstanceUID for image in images]
        if frames is None:
            read = seg.get_pixels_by_source_instance(uids, combine_segments=True)
        else:
            read = seg.get_pixels_by_source_frame(uids[0], frames, combine_segments=True)
        assert_array_equal(read.reshape(labels.shape), labels)
        for phase, expected in enumerate(labels, 1):
            places = [(phase, slice_ + 1) for slice_ in range(len(expected))]
            assert_array_equal(
                seg.get_pixels_by_dimension_index_values(places, combine_segments=True), expected
            )
        self.check_valid(path, "Segmentation", images)
        self.check_valid(self.export("rtstruct", "rt.dcm"), "RTStructureSet", images)

    def check_study(self, source: Path, labels: Any) -> None:
        seg = pydicom.dcmread(self.export("seg", "seg.dcm"))
        series = {item.SeriesInstanceUID for item in seg.ReferencedSeriesSequence}
        images = cine_order([i for i in read_headers(source) if i.SeriesInstanceUID in series])
        self.check_dicom(images, labels)
        assert_array_equal(self.imported("seg.dcm", images=source), labels)

        mask = ITK.ReadImage(self.export("nifti", "out.nii.gz"))
        assert_array_equal(ITK.GetArrayFromImage(mask), labels)
        worst = 0.0
        right, bottom = labels.shape[3] - 1, labels.shape[2] - 1
        for slice_, header in enumerate(images[: labels.shape[1]]):
            image = ITK.ReadImage(header.filename)
            for x, y in [(0, 0), (right, 0), (0, bottom), (right, bottom)]:
                ours = np.array(mask.TransformIndexToPhysicalPoint((x, y, slice_, 0))[:3])
                theirs = image.TransformIndexToPhysicalPoint((x, y, 0))
                worst = max(worst, float(np.linalg.norm(ours - theirs)))
        print(f"\n{self.id()}: the NIfTI mask lies within {worst:.5f} mm")
        self.assertLess(worst, 0.01)


@unittest.skipUnless(shutil.which("dciodvfy"), "dciodvfy is not installed")
class Dicom(Checks):
    def test_phantom(self) -> None:
        self.cli("phantom", "-o", ".", "--size", 64, "--slices", 6, "--phases", 4)
        self.imported("labels.nii.gz")
        self.check_study(self.folder / "dicom", load_labels(self.folder / "labels.nii.gz"))

    def test_37_by_53(self) -> None:
        self.save(fixtures.small_series(OBLIQUE))
        self.small_project(OBLIQUE)
        self.check_study(self.folder / "dicom", LABELS)
        for name in ["seg.dcm", "rt.dcm"]:
            result = pydicom.dcmread(self.folder / name)
            self.assertEqual((result.PatientName, result.AccessionNumber), (fixtures.NAME, "A17"))
            self.assertEqual((result.StudyDate, result.PatientBirthDate), ("", ""))
        for kind in ["nifti", "stl", "csv", "contours", "png", "gif"]:
            path = self.export(kind, {"nifti": "out.nii.gz"}.get(kind, f"out.{kind}"))
            data = gzip.decompress(path.read_bytes()) if kind == "nifti" else path.read_bytes()
            self.assertIsNone(re.search(b"ller|ID-4711|20120000", data), kind)

    def test_enhanced_source_in_a_zip(self) -> None:
        images = fixtures.small_series(OBLIQUE)
        order = np.random.default_rng(1).permutation(len(images))
        whole = fixtures.enhanced([images[i] for i in order])
        self.save([whole])
        shutil.make_archive(str(self.folder / "study"), "zip", self.folder, "dicom")
        shutil.rmtree(self.folder / "dicom")
        self.small_project(OBLIQUE, "study.zip")
        self.check_dicom([whole], LABELS, (np.argsort(order) + 1).tolist())
        assert_array_equal(self.imported("seg.dcm", images="study.zip"), LABELS)

    def test_slice_with_a_phase_missing(self) -> None:
        images = fixtures.small_series(OBLIQUE)
        del images[7]
        self.save(images)
        self.small_project(OBLIQUE)
        self.check_valid(self.export("seg", "seg.dcm"), "Segmentation", [])
        assert_array_equal(self.imported("seg.dcm"), LABELS)

    def test_nifti_source(self) -> None:
        image = fixtures.NIFTI(LABELS.T * 50, fixtures.affine_of(OBLIQUE))
        image.to_filename(self.folder / "cine.nii")
        self.small_project(OBLIQUE, "cine.nii")
        self.check_valid(self.export("seg", "seg.dcm"), "Segmentation", [])
        self.check_valid(self.export("rtstruct", "rt.dcm"), "RTStructureSet", [])
        seg: Any = highdicom.seg.segread(self.export("seg", "one.dcm", "--phase", 1))
        assert_array_equal(seg.get_volume(combine_segments=True).array[::-1], LABELS[1])


@unittest.skipUnless(shutil.which("dciodvfy"), "dciodvfy is not installed")
@unittest.skipUnless((DATA / "sunnybrook").is_dir(), "public data is absent: set MYOFIELD_DATA")
class PublicStudies(Checks):
    def check_analysis(self, source: Path) -> None:
        self.cli("analyze", source, "--no-strain", "--model", "none", "-o", "work")
        self.check_study(source, load_labels(self.folder / "work/labels.nii.gz"))

    def test_sunnybrook(self) -> None:
        self.check_analysis(DATA / "sunnybrook/SCD0000101/dicom")

    def test_siemens(self) -> None:
        self.check_analysis(DATA / "siemens-study")


class Shapes(Case):
    @unittest.skipUnless(shutil.which("plastimatch"), "plastimatch is not installed")
    def test_plastimatch_keeps_the_hole(self) -> None:
        self.save(fixtures.small_series(AXIAL))
        self.small_project(AXIAL)
        grid = self.export("nifti", "grid.nii", "--phase", "ed")
        contours = self.export("rtstruct", "rt.dcm")
        masks = self.folder / "masks"
        command = ["plastimatch", "convert", "--input", contours, "--fixed", grid]
        output_of(*command, "--output-prefix", masks)
        for label, name in enumerate(["RV_cavity", "LV_myocardium", "LV_cavity"], 1):
            path = next(masks.glob(name.replace("_", "?") + ".*"))
            drawn = ITK.GetArrayFromImage(ITK.ReadImage(path)) > 0
            score = dice(drawn, LABELS[0] == label)
            print(f"\nplastimatch, {name}: Dice {score:.4f}")
            self.assertGreater(score, 0.98)

    def test_oblique_contours_surround_their_labels(self) -> None:
        self.save(fixtures.small_series(OBLIQUE))
        self.small_project(OBLIQUE)
        regions = pydicom.dcmread(self.export("rtstruct", "rt.dcm", "--phase", 2))
        rows, columns = np.indices(LABELS.shape[2:])
        for region in regions.ROIContourSequence:
            filled = np.zeros(LABELS.shape[1:], bool)
            for contour in region.ContourSequence:
                points = np.array(contour.ContourData, float).reshape(-1, 3)
                x, y, z = ((points - fixtures.ORIGIN) @ OBLIQUE / fixtures.SPACING).T
                np.testing.assert_allclose(z, round(z[0]), atol=1e-4)
                rays = (x - columns[..., None]) + 1j * (y - rows[..., None])
                winding = np.angle(np.roll(rays, 1, -1) / rays).sum(-1)
                filled[round(z[0])] |= abs(winding) > np.pi
            assert_array_equal(filled, LABELS[2] == region.ReferencedROINumber)

    def test_stl_is_closed_and_in_place(self) -> None:
        self.save(fixtures.small_series(OBLIQUE))
        self.small_project(OBLIQUE)
        for label in [None, 1, 2, 3]:
            path = self.export("stl", "heart.stl", *(["--label", label] if label else []))
            facets = np.frombuffer(path.read_bytes()[84:], [("v", "<f4", (4, 3)), ("", "<u2")])["v"]
            normals, corners = facets[:, 0], facets[:, 1:].astype(float)
            welded = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)[1].reshape(
                -1, 3
            )
            edges = [(t[i - 1], t[i]) for t in welded.tolist() for i in range(3)]
            self.assertEqual(len(set(edges)), len(edges))
            self.assertEqual(set(edges), {(b, a) for a, b in edges})

            areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
            self.assertGreater(np.einsum("ij,ij->i", areas, normals).min(), 0)
            cones = np.linalg.det(corners) / 6
            voxels = np.argwhere(LABELS[0] == label if label else LABELS[0])[:, ::-1]
            self.assertAlmostEqual(
                cones.sum() / len(voxels) / fixtures.SPACING.prod(), 1, delta=0.04
            )
            centre = fixtures.ORIGIN + OBLIQUE @ (voxels.mean(0) * fixtures.SPACING)
            np.testing.assert_allclose(cones @ corners.sum(1) / 4 / cones.sum(), centre, atol=0.3)

    @unittest.skipUnless(shutil.which("ffmpeg"), "ffmpeg is not installed")
    def test_movies_show_each_phase(self) -> None:
        self.save(fixtures.small_series(OBLIQUE))
        self.small_project(OBLIQUE)
        for kind in ["gif", "mp4"]:
            movie = self.export(kind, f"beat.{kind}", "--slice", "all")
            self.assertIn("Duration: 00:00:00.90", output_of("ffprobe", movie))
            output_of("ffmpeg", "-i", movie, "-vsync", 0, self.folder / f"{kind}%d.png")
            self.assertEqual(len(list(self.folder.glob(f"{kind}?.png"))), 3)
            for phase in range(3):
                still = self.export("png", "still.png", "--slice", "all", "--phase", phase)
                want = np.array(PIL.Image.open(still), float)
                got = np.array(PIL.Image.open(self.folder / f"{kind}{phase + 1}.png"), float)
                self.assertLess(abs(got[: len(want), : want.shape[1], :3] - want).mean(), 2.5)


class Imports(Case):
    def setUp(self) -> None:
        super().setUp()
        self.images = fixtures.small_series(OBLIQUE)
        self.save(self.images)

    def write_seg(self, pixels: Any, sources: list[Any], kind: str = "BINARY") -> str:
        """Numbered the other way round from ours, and without its blank frames."""
        tissue = Code("85756007", "SCT", "Tissue")
        for source in sources:
            source.StudyDate = source.PatientBirthDate = ""  # highdicom refuses them
        highdicom.seg.Segmentation(
            source_images=sources,
            pixel_array=pixels,
            segmentation_type=kind,
            segment_descriptions=[
                highdicom.seg.SegmentDescription(number, name, tissue, tissue, "MANUAL")
                for number, name in enumerate(["Left ventricle", "Myocardium", "RV_blood"], 1)
            ],
            series_instance_uid=highdicom.UID(),
            series_number=2,
            sop_instance_uid=highdicom.UID(),
            instance_number=1,
            manufacturer="Other",
            manufacturer_model_name="Other",
            software_versions="1",
            device_serial_number="1",
        ).save_as(self.folder / "theirs.dcm")
        return "theirs.dcm"

    def test_highdicom_seg_of_one_phase(self) -> None:
        expected = LABELS * (np.arange(3) == 1)[:, None, None, None]
        for kind in ["BINARY", "FRACTIONAL", "LABELMAP"]:
            seg = self.write_seg((4 - LABELS[1]) % 4, self.images[5:10], kind)
            assert_array_equal(self.imported(seg), expected, kind)
            shutil.rmtree(self.folder / "work")

    def test_highdicom_seg_with_other_axes(self) -> None:
        lps = np.diag([-1, -1, 1, 1]) @ fixtures.affine_of(OBLIQUE)
        volume = highdicom.Volume((4 - LABELS[2].T) % 4, lps, "PATIENT")
        seg = self.write_seg(volume.flip_spatial(1), self.images[10:])
        assert_array_equal(self.imported(seg, "--phase", 2)[2], LABELS[2])

    def test_seg_whose_images_were_renamed(self) -> None:
        self.small_project(OBLIQUE)
        seg = pydicom.dcmread(self.export("seg", "seg.dcm"))
        frames = seg.PerFrameFunctionalGroupsSequence
        phases = [frame.FrameContentSequence[0].TemporalPositionIndex - 1 for frame in frames]
        for frame in frames:
            del frame.DerivationImageSequence, frame.FrameContentSequence
        seg.save_as(self.folder / "untimed.dcm")
        said = self.cli("import", "dicom", "untimed.dcm", "-o", "no", status=1)
        self.assertIn("several phases", said)
        for frame, phase in zip(frames, phases, strict=True):
            timing = fixtures.dataset(NominalCardiacTriggerDelayTime=310.0 * phase)
            frame.CardiacSynchronizationSequence = [timing]
        seg.save_as(self.folder / "timed.dcm")
        shutil.rmtree(self.folder / "work")
        assert_array_equal(self.imported("timed.dcm"), LABELS)

    def test_seg_of_other_images(self) -> None:
        others = fixtures.small_series(OBLIQUE)[:5]
        for image in others:
            image.PatientID = "someone else"
        seg = self.write_seg((4 - LABELS[0]) % 4, others)
        self.assertIn("another patient", self.cli("import", "dicom", seg, "-o", "no", status=1))
        assert_array_equal(self.imported(seg, "--as-stored")[0], LABELS[0])
        said = self.cli("import", "dicom", "dicom/0.dcm", "-o", "no", status=1)
        self.assertIn("not a DICOM SEG", said)
        (self.folder / "cut.dcm").write_bytes((self.folder / seg).read_bytes()[:-99])
        self.assertIn("truncated", self.cli("import", "dicom", "cut.dcm", "-o", "no", status=1))

    def test_nifti_flipped_permuted_and_cropped(self) -> None:
        numbers = np.array([0, 600, 205, 500], np.uint16)
        whole: Any = fixtures.NIFTI(numbers[LABELS.T], fixtures.affine_of(OBLIQUE))
        for axes in ([[1, 1], [0, -1], [2, -1]], [[2, -1], [0, 1], [1, 1]]):
            whole.slicer[2:, 3:, 1:].as_reoriented(np.array(axes)).to_filename(
                self.folder / "t.nii"
            )
            mapping = "600=rv,205=myocardium,500=lv"
            assert_array_equal(self.imported("t.nii", "--map", mapping), LABELS)


if __name__ == "__main__":
    unittest.main()
