"""What the checks of exports, labels and servers share: the command line, and small studies."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
import pydicom
import pynetdicom
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import EnhancedMRImageStorage, ExplicitVRLittleEndian, MRImageStorage, generate_uid

# Arrays here are [phase, slice, row, column].
SHAPE = (3, 5, 53, 37)
SPACING = np.array([1.25, 1.5, 6.0])
ORIGIN = np.array([-20.5, 31.25, 7.0])
AXIAL = np.eye(3)
OBLIQUE = np.array([[2, -1, 2], [2, 2, -1], [-1, 2, 2]]) / 3  # columns: x, y and the normal
NIFTI: Any = nibabel.Nifti1Image
NAME = "Müller^Zoë"


def small_labels() -> Any:
    """A ring that shrinks and drifts, beside a block that reaches the frame's last pixel."""
    phase, slice_, y, x = np.indices(SHAPE)
    radius = np.hypot(x - 15 - slice_ / 2, y - 20 - phase) + slice_ + phase
    labels = np.select([radius < 9, radius < 13, (x > 24 + phase) & (y > 40 + slice_)], [3, 2, 1])
    labels[:, 0] = 0
    return labels.astype(np.uint8)


def affine_of(axes: Any) -> Any:
    """From [column, row, slice] to RAS."""
    lps = np.eye(4)
    lps[:3, :3] = axes * SPACING
    lps[:3, 3] = ORIGIN
    return np.diag([-1, -1, 1, 1]) @ lps


def dataset(**attributes: Any) -> Any:
    made: Any = Dataset()
    made.update(attributes)
    return made


def small_series(axes: Any) -> list[Any]:
    """A file for each phase and slice, with a Latin-1 name and dates that do not exist."""
    shared = dict(
        SpecificCharacterSet="ISO_IR 100",
        SOPClassUID=MRImageStorage,
        Modality="MR",
        PatientName=NAME,
        PatientID="ID-4711",
        PatientBirthDate="19700230",
        PatientSex="F",
        StudyDate="20120000",
        StudyTime="",
        StudyID="1",
        AccessionNumber="A17",
        StudyInstanceUID=generate_uid(),
        SeriesInstanceUID=generate_uid(),
        FrameOfReferenceUID=generate_uid(),
        ImageOrientationPatient=axes.T[:2].ravel().round(9).tolist(),
        PixelSpacing=[SPACING[1], SPACING[0]],
        SliceThickness=SPACING[2],
    )
    images = []
    for (phase, slice_), frame in zip(
        np.ndindex(SHAPE[:2]), small_labels().reshape(-1, *SHAPE[2:]), strict=True
    ):
        image = dataset(**shared, SOPInstanceUID=generate_uid(), TriggerTime=300 * phase + slice_)
        image.ImagePositionPatient = (ORIGIN + slice_ * SPACING[2] * axes[:, 2]).round(6).tolist()
        image.file_meta = FileMetaDataset()
        image.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        pixels = np.array([20, 400, 100, 500], np.uint16)[frame]
        image.set_pixel_data(pixels, "MONOCHROME2", 16, generate_instance_uid=False)
        images.append(image)
    return images


def enhanced(images: list[Any]) -> Any:
    """The same frames, in that order, as one file."""
    whole = images[0].copy()
    whole.SOPClassUID = EnhancedMRImageStorage
    whole.NumberOfFrames = len(images)
    whole.PerFrameFunctionalGroupsSequence = [
        dataset(
            PlanePositionSequence=[dataset(ImagePositionPatient=image.ImagePositionPatient)],
            CardiacSynchronizationSequence=[
                dataset(NominalCardiacTriggerDelayTime=float(image.TriggerTime))
            ],
        )
        for image in images
    ]
    whole.PixelData = b"".join(image.PixelData for image in images)
    return whole


def dice(a: Any, b: Any) -> float:
    return float(2 * (a & b).sum() / (a.sum() + b.sum()))


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def load_labels(path: Path) -> Any:
    return np.asarray(NIFTI.from_filename(path).dataobj).T


def cine_order(images: list[Any]) -> list[Any]:
    """By phase, then slice: worked out without Myofield."""
    cosines = np.array(images[0].ImageOrientationPatient, float)
    normal = np.cross(cosines[:3], cosines[3:])
    slices: dict[int, list[Any]] = {}
    for image in images:
        depth = normal @ np.array(image.ImagePositionPatient, float)
        slices.setdefault(round(depth), []).append(image)
    cycles = [sorted(slices[depth], key=lambda i: float(i.TriggerTime)) for depth in sorted(slices)]
    return [image for phase in zip(*cycles, strict=True) for image in phase]


def read_headers(folder: Path) -> list[Any]:
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    return [pydicom.dcmread(path, stop_before_pixels=True) for path in files]


class Case(unittest.TestCase):
    """Each test has a folder, in which `work` holds the project."""

    def setUp(self) -> None:
        warnings.simplefilter("ignore")  # of the sources' invalid values
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_cli(self, *words: object, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [os.environ["MYOFIELD_CLI"], *map(str, words), "--backend", "cpu"],
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def cli(self, *words: object, status: int = 0) -> str:
        return self.run_cli(*words, status=status).stderr

    def reply_to(self, *words: object) -> Any:
        return json.loads(self.run_cli(*words, "--json").stdout)

    def serve(self, handlers: dict[Any, Any]) -> None:
        """Starts a pynetdicom server for pacs(), which lasts as long as the test."""
        entity = pynetdicom.AE()
        entity.supported_contexts = [
            *pynetdicom.QueryRetrievePresentationContexts,
            *pynetdicom.VerificationPresentationContexts,
        ]
        for context in pynetdicom.AllStoragePresentationContexts:
            entity.add_supported_context(str(context.abstract_syntax), scu_role=True, scp_role=True)
        self.port = free_port()
        entity.start_server(("127.0.0.1", self.port), False, evt_handlers=list(handlers.items()))
        self.addCleanup(entity.shutdown)

    def pacs(self, *words: object) -> Any:
        return self.reply_to("pacs", *words, "--host", "127.0.0.1", "--port", self.port)

    def save(self, images: list[Any]) -> None:
        (self.folder / "dicom").mkdir()
        for number, image in enumerate(reversed(images)):
            image.save_as(self.folder / f"dicom/{number}.dcm", enforce_file_format=True)

    def imported(self, labels: object, *flags: object, images: object = "dicom") -> Any:
        self.cli("import", images, labels, "--no-strain", "-o", "work", *flags)
        return load_labels(self.folder / "work/labels.nii.gz")

    def fresh_import(self, labels: object, *flags: object) -> Any:
        shutil.rmtree(self.folder / "work", ignore_errors=True)
        return self.imported(labels, *flags)

    def small_project(self, axes: Any, images: str = "dicom") -> None:
        NIFTI(small_labels().T, affine_of(axes)).to_filename(self.folder / "in.nii")
        np.testing.assert_array_equal(self.imported("in.nii", images=images), small_labels())

    def export(self, kind: str, name: str, *flags: object) -> Path:
        self.cli("export", "work/study.myofield", "--format", kind, "-o", name, *flags)
        return self.folder / name
