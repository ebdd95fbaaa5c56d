"""Checks the pacs command against dcmqrscp and pynetdicom, which it starts on 127.0.0.1.

Usage: MYOFIELD_CLI=$PWD/build/bin/myofield-cli pacs_servers.py [CLASS...]
"""

import os
import shutil
import socket
import subprocess
import time
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import export_fixtures as fixtures
import pydicom
from export_fixtures import OBLIQUE, Case, dataset, free_port
from pydicom import uid
from pynetdicom import evt

LABEL_MAP = "1.2.840.10008.5.1.4.1.1.66.7"


class Retrievals(Case):
    def setUp(self) -> None:
        super().setUp()
        self.images = fixtures.small_series(OBLIQUE)[:3]
        self.study = self.images[0].StudyInstanceUID
        self.move_port = free_port()

    def retrieved(self, *flags: object) -> list[Any]:
        """Checks that every image came, with the pixels that the server holds."""
        self.reply = self.pacs("get", "--study", self.study, "-o", "got", *flags)
        got = [pydicom.dcmread(path) for path in sorted((self.folder / "got").iterdir())]
        shutil.rmtree(self.folder / "got")
        self.assertEqual(
            {image.SOPInstanceUID: image.pixel_array.tobytes() for image in got},
            {image.SOPInstanceUID: image.pixel_array.tobytes() for image in self.images},
        )
        return got


@unittest.skipUnless(shutil.which("dcmqrscp"), "dcmqrscp is not installed")
class Dcmqrscp(Retrievals):
    def start(self, *options: str) -> None:
        """Each start has a new, empty archive."""
        self.port = free_port()
        archive = self.folder / f"archive{self.port}"
        archive.mkdir()
        (archive / "config").write_text(
            f"NetworkTCPPort = {self.port}\nMaxPDUSize = 16384\nMaxAssociations = 16\n"
            f"HostTable BEGIN\nus = (MYOFIELD, 127.0.0.1, {self.move_port})\nHostTable END\n"
            "VendorTable BEGIN\nVendorTable END\n"
            f"AETable BEGIN\nANY-SCP {archive} RW (10, 10mb) ANY\nAETable END\n"
        )
        # Like Orthanc, it has no setting that keeps it off the network.
        helpers = Path(os.environ["MYOFIELD_CLI"]).parent.parent / "testbin"
        self.assertTrue((helpers / "libloopback_only.so").is_file())
        confined = dict(LD_LIBRARY_PATH=str(helpers), LD_PRELOAD="libloopback_only.so")
        server = subprocess.Popen(
            ["dcmqrscp", "--quiet", "--config", archive / "config", *options],
            env=os.environ | confined | {"TCP_NODELAY": "1"},
        )
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        while server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.05)
        self.fail("dcmqrscp did not start")

    def test_move_whatever_it_proposes(self) -> None:
        self.save(self.images)
        for option in ["--propose-lossless", "--propose-jpeg12", "--propose-j2k-lossy"]:
            self.start(option)
            self.pacs("send", "dicom")
            got = self.retrieved("--move-port", self.move_port)
            self.assertEqual(got[0].file_meta.TransferSyntaxUID, uid.ExplicitVRLittleEndian)
        self.retrieved()

    def test_move_of_images_that_it_cannot_decompress(self) -> None:
        self.images[1].compress(uid.RLELossless, generate_instance_uid=False)
        self.save(self.images)
        self.start("--prefer-rle", "--propose-rle")
        self.pacs("send", "dicom")
        got = self.retrieved("--move-port", self.move_port)
        self.assertIn(uid.RLELossless, [image.file_meta.TransferSyntaxUID for image in got])

    def test_limit_keeps_the_latest(self) -> None:
        moments = [("20200101", "12"), ("20240101", "0800"), ("20240101", "0900")]
        for image, (day, hour) in zip(self.images, moments, strict=True):
            image.update(dict(StudyInstanceUID=uid.generate_uid(), StudyDate=day, StudyTime=hour))
        self.save(self.images[::-1])
        self.start()
        self.pacs("send", "dicom")
        reply = self.pacs("find", "--limit", 2)
        self.assertEqual(
            [study["study_uid"] for study in reply["studies"]],
            [image.StudyInstanceUID for image in self.images[:0:-1]],
        )
        self.assertTrue(reply["more"])
        self.assertIn("latest 2 of 3", reply["warnings"][0])


class Pynetdicom(Retrievals):
    def finder(self, count: int, last_status: int = 0) -> Callable[[Any], Iterator[Any]]:
        def find(_: Any) -> Iterator[Any]:
            keys = dict(StudyInstanceUID=self.study, NumberOfStudyRelatedInstances=count)
            yield 0xFF00, dataset(**keys, SeriesInstanceUID=self.images[0].SeriesInstanceUID)
            yield last_status, None

        return find

    def get(self, _: Any) -> Iterator[Any]:
        yield len(self.images)
        yield from ((0xFF00, image) for image in self.images)

    def test_a_search_that_counts_one_too_many(self) -> None:
        self.serve({evt.EVT_C_FIND: self.finder(4), evt.EVT_C_GET: self.get})
        self.retrieved()
        self.assertIn("lists 4 images, but it sent 3", self.reply["warnings"][0])

    def test_a_retrieval_that_stops_early_is_not_kept(self) -> None:
        def get(_: Any) -> Iterator[Any]:
            yield from [3, (0xFF00, self.images[0]), (0xA702, None)]

        self.serve({evt.EVT_C_FIND: self.finder(3), evt.EVT_C_GET: get})
        server = ["--host", "127.0.0.1", "--port", self.port]
        said = self.cli("pacs", "get", *server, "--study", self.study, "-o", "got", status=1)
        self.assertIn("1 of 3 images had arrived", said)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_matches_before_a_failure_are_kept(self) -> None:
        for status in [0xA700, 0xB001]:
            self.serve({evt.EVT_C_FIND: self.finder(3, status), evt.EVT_C_GET: self.get})
            for flags, field in [([], "studies"), (["--study", self.study], "series")]:
                reply = self.pacs("find", *flags)
                self.assertEqual(len(reply[field]), 1)
                self.assertIn(f"status {status:X}", reply["warnings"][0])
            self.retrieved()

    def test_get_of_a_label_map(self) -> None:
        self.images[2].SOPClassUID = LABEL_MAP
        self.serve({evt.EVT_C_FIND: self.finder(3), evt.EVT_C_GET: self.get})
        self.retrieved()

    def test_a_resend_passes_duplicates(self) -> None:
        held = {self.images[1].SOPInstanceUID}

        def store(event: Any) -> int:
            known = event.request.AffectedSOPInstanceUID in held
            held.add(event.request.AffectedSOPInstanceUID)
            return 0x0111 if known else 0

        self.save(self.images)
        self.serve({evt.EVT_C_STORE: store})
        reply = self.pacs("send", "dicom")
        self.assertEqual((reply["instances"], len(held)), (3, 3))
        self.assertIn("already had 1 of the 3", reply["warnings"][0])

    def test_a_plain_link_is_called_so(self) -> None:
        self.serve({})
        self.assertIs(self.pacs("echo")["encrypted"], False)
        said = self.cli("pacs", "echo", "--host", "127.0.0.1", "--port", self.port)
        self.assertIn("not encrypted", said)


if __name__ == "__main__":
    unittest.main()
