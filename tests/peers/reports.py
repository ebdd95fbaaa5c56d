"""Checks the report's DICOM objects with dciodvfy, DCMTK and highdicom.

Usage: MYOFIELD_CLI=$PWD/build/bin/myofield-cli reports.py
"""

import json
import subprocess
import unittest
from typing import Any

import export_fixtures as fixtures
import highdicom
import pydicom
from export_fixtures import OBLIQUE
from exports import Checks
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

CODES: Any = codes


def figures_of(report: Any) -> dict[tuple[str, str, str], list[float]]:
    """By group, concept and unit."""
    figures: dict[tuple[str, str, str], list[float]] = {}
    for group in report.content.get_image_measurement_groups():
        for measurement in group.get_measurements():
            key = (group.tracking_identifier, measurement.name.value, measurement.unit.value)
            figures.setdefault(key, []).append(measurement.value)
    return figures


def comments_of(report: Any) -> str:
    return "\n".join(item.TextValue for item in report.ContentSequence[-1].ContentSequence)


class Reports(Checks):
    def structured_report(self, *flags: object) -> Any:
        path = self.export("sr", "sr.dcm", *flags)
        self.check_valid(path, "EnhancedSR", [])
        strict = subprocess.run(["dsrdump", "-q", "+U8", path], capture_output=True)
        self.assertEqual(strict.returncode, 0, strict.stderr)
        return highdicom.sr.srread(path)

    def test_the_measurements_read_back(self) -> None:
        self.cli("phantom", "--size", 96, "--phases", 12, "-o", "phantom")
        body = ["--height", 180, "--weight", 80]
        self.cli("import", "phantom/dicom", "phantom/labels.nii.gz", "-o", "work", *body)
        truth = json.loads((self.folder / "work/report.json").read_text())
        report = self.structured_report()
        figures = figures_of(report)
        lv, rv, area = truth["lv"], truth["rv"], truth["bsa_m2"]
        wall = "LV myocardium"
        for group, code, unit, value in [
            ("LV", CODES.LN.LeftVentricularEDVolume, "ml", lv["edv_ml"]),
            ("LV", CODES.LN.LeftVentricularEDVolume, "ml/m2", lv["edv_ml"] / area),
            ("LV", CODES.LN.LeftVentricularESVolume, "ml", lv["esv_ml"]),
            ("LV", CODES.LN.LeftVentricularEjectionFractionByMR, "%", lv["ef_percent"]),
            ("LV", CODES.DCM.PeakEjectionRate, "ml/s", lv["peak_ejection_ml_s"]),
            ("RV", CODES.LN.RightVentricularEDVolume, "ml", rv["edv_ml"]),
            ("RV", CODES.LN.RightVentricularESVolume, "ml", rv["esv_ml"]),
            ("RV", CODES.LN.RightVentricularEjectionFractionByMR, "%", rv["ef_percent"]),
            ("RV", CODES.SCT.StrokeVolume, "ml", rv["sv_ml"]),
            (wall, CODES.LN.LeftVentricleMass, "g", lv["mass_g"]),
            (wall, CODES.DCM.CircumferentialLagrangianStrain, "%", truth["strain"]["gcs_percent"]),
            (wall, CODES.DCM.RadialLagrangianStrain, "%", truth["strain"]["grs_percent"]),
        ]:
            (read,) = figures[group, code.value, unit]
            self.assertAlmostEqual(read, value, delta=0.01, msg=code.meaning)

        names = {code.value: code.meaning for code in CODES.CID3717.concepts.values()}
        for segment in truth["strain"]["segments"]:
            (group,) = report.content.get_image_measurement_groups(
                finding_site=next(
                    Code(value, "SCT", meaning)
                    for value, meaning in names.items()
                    if meaning == f"left ventricle {segment['name']} segment"
                )
            )
            self.assertEqual(group.tracking_identifier, f"AHA segment {segment['segment']}")

        images = {i.SOPInstanceUID: i for i in fixtures.read_headers(self.folder / "phantom/dicom")}
        evidence = [images[uids[2]] for uids in report.get_evidence()]
        self.assertEqual(len(evidence), 2 * len(images) / 12)
        self.assertEqual(report.StudyInstanceUID, evidence[0].StudyInstanceUID)
        self.assertIn("For research only", comments_of(report))

    def test_the_long_axis_figures_read_back(self) -> None:
        exam = ["--long-axis", "on", "--size", 128, "--phases", 12, "--slice-step", 14]
        self.cli("phantom", *exam, "-o", "phantom")
        self.cli("analyze", "phantom/dicom", "--no-strain", "-o", "work")
        truth = json.loads((self.folder / "work/report.json").read_text())["long_axis"]
        figures = figures_of(self.structured_report("--no-strain"))
        lv, loinc = "LV long axis", CODES.LN
        for group, code, unit, key in [
            (lv, CODES.DCM.LongitudinalLagrangianStrain, "%", "gls_percent"),
            (lv, loinc.LeftVentricularEndDiastolicVolumeBiplaneMOD, "ml", "biplane_edv_ml"),
            (lv, loinc.LeftVentricularEndSystolicVolumeBiplaneMOD, "ml", "biplane_esv_ml"),
            (lv, loinc.LeftVentricularEjectionFractionBiplaneMOD, "%", "biplane_ef_percent"),
            ("Mitral annulus", CODES.DCM.ExcursionDistance, "mm", "mapse_mm"),
            (
                "Tricuspid annulus",
                loinc.TricuspidAnnularPlaneSystolicExcursionTAPSE,
                "mm",
                "tapse_mm",
            ),
            (
                "Left atrium",
                loinc.LeftAtrialEndSystolicVolumeBiplaneAreaLength,
                "ml",
                "la_volume_ml",
            ),
        ]:
            (read,) = figures[group, code.value, unit]
            self.assertAlmostEqual(read, truth[key], delta=0.01, msg=code.meaning)

    def test_the_pdf_comes_out_whole(self) -> None:
        images = fixtures.small_series(OBLIQUE)
        self.save(images)
        self.small_project(OBLIQUE)
        path = self.export("dicom-pdf", "pdf.dcm", "--no-strain")
        self.check_valid(path, "EncapsulatedPDF", images)
        document = pydicom.dcmread(path)
        self.assertEqual(document.PatientName, fixtures.NAME)
        self.assertEqual(document.StudyInstanceUID, images[0].StudyInstanceUID)
        self.assertEqual(len(document.SourceInstanceSequence), len(images))
        pdf = document.EncapsulatedDocument[: document.EncapsulatedDocumentLength]
        self.assertTrue(pdf.startswith(b"%PDF") and pdf.rstrip().endswith(b"%%EOF"))

    def test_a_readers_words_fit_the_character_set(self) -> None:
        self.save(fixtures.small_series(OBLIQUE))
        self.small_project(OBLIQUE)
        for reader, character_set in [("Søren", "ISO_IR 100"), ("Łukasz 山田", "ISO_IR 192")]:
            report = self.structured_report(
                "--no-strain", "--reader", reader, "--comments", f"Seen by {reader}."
            )
            self.assertEqual(report.SpecificCharacterSet, character_set)
            self.assertEqual(report.PatientName, fixtures.NAME)
            self.assertIn(f"Seen by {reader}.", comments_of(report))
            person = report.content.get_observer_contexts()[0].observer_identifying_attributes
            self.assertEqual(str(person.name), reader + "^")


if __name__ == "__main__":
    unittest.main()
