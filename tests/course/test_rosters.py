"""The names of files in a zip, and rosters as platforms and spreadsheets save them."""

import csv
import io
import zipfile

import pytest

from course import CourseError
from course.grading.people import Identity, People
from course.grading.platforms import attribute, files, read_roster
from tests.course.submissions import (
    LQR,
    MPPI,
    blank,
    encoded,
    full_marks,
    grade,
    solved,
    table,
    with_essay,
)  # fmt: skip

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lesson 06 MPPI (901),06 MPPI Current Score,Essay (7)
,,,,,Manual Posting,,
    Points Possible,,,,,32.00,(read only),5.00
"Doe, Jane",1234,s1,jdoe,A,,,4
"Li, José",77,s2,jli,A,,,
"Roe, Ann",5678,s3,aroe,A,,,
"Poe, Ed",4321,s4,epoe,A,,,
"Moe, Flo",8765,s5,fmoe,A,,,
"Student, Test",9999,,,A,,,
"""


def worksheet(*students):
    header = (
        "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;Abgabe;Datum"
    )
    rows = [
        f"Teilnehmer/in{id};{name};{email};Abgegeben;;100,00;Ja;-;-" for id, name, email in students
    ]
    return "\n".join([header, *rows]).encode("utf-8-sig")


def zipped(path, contents):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, encoded(content))
    return path


def test_canvas_round_trip(tmp_path):
    sent = {
        "doejane_1234_500001_06_mppi.ipynb": blank(),
        "doejane_1234_500009_06_mppi-1.ipynb": solved(),
        "li_2_jose_LATE_77_500002_mine.ipynb": solved(),
        "poeed_4321_text.html": b"<p>See my email</p>",
        "moeflo_8765_500003_06_mppi.ipynb": with_essay("Because."),
    }
    (tmp_path / "canvas.csv").write_text(CANVAS, encoding="utf-8")
    out = tmp_path / "out"
    rows, _ = grade(zipped(tmp_path / "s.zip", sent), out, "--roster", tmp_path / "canvas.csv")
    assert {
        student: (row["status"], row["lesson"], row["late"]) for student, row in rows.items()
    } == {
        "1234": ("graded", MPPI, ""),
        "77": ("graded", MPPI, "yes"),
        "8765": ("graded", MPPI, ""),
        "4321": ("unreadable", MPPI, ""),
        "aroe": ("missing", MPPI, ""),
    }
    assert float(rows["77"]["auto_score"]) == full_marks() and rows["77"]["name"] == "Li, José"
    assert "06_mppi-1.ipynb" in rows["1234"]["note"]

    returned = table(out / "upload/canvas-graded.csv")
    scaled = f"{32 * full_marks() / (full_marks() + 3):.2f}"
    grades = [row["Lesson 06 MPPI (901)"] for row in returned]
    assert grades == ["32.00", scaled, scaled] and "Essay (7)" not in returned[0]
    with zipfile.ZipFile(out / "upload/06_mppi-feedback.zip") as archive:
        assert "doejane_1234_500009_06_mppi-1.ipynb" in archive.namelist()


def test_moodle_students_stay_the_same_people_under_new_participant_ids(tmp_path):
    out, sheet = tmp_path / "out", tmp_path / "sheet.csv"
    sheet.write_bytes(
        worksheet(
            (1, "Al Wu", "a@example.org"),
            (2, "Al Wu", "b@example.org"),
            (3, "Zoë Ng", "z@example.org"),
        )
    )
    first = {
        "Al Wu_1_assignsubmission_file/x.ipynb": solved(),
        "Al Wu_2_assignsubmission_file_/x.ipynb": blank(),
        "Zoë Ng_3_assignsubmission_file_06_mppi.ipynb": blank(),
    }
    grade(zipped(tmp_path / "1.zip", first), out, "--roster", sheet, "--no-written")
    returned = table(out / "upload/sheet-graded.csv", delimiter=";")
    assert [row["Bewertung"] for row in returned] == ["100", "0", "0"]

    sheet.write_bytes(worksheet((1, "Al Wu", "b@example.org"), (3, "Al Wu", "a@example.org")))
    second = {"Al Wu_3_assignsubmission_file/y.ipynb": solved(LQR)}
    grade(zipped(tmp_path / "2.zip", second), out, "--roster", sheet)
    grade(zipped(tmp_path / "3.zip", {"Zoë Ng_9_assignsubmission_file/y.ipynb": blank(LQR)}), out)
    rows = table(out / "grades.csv")
    assert len({row["student"] for row in rows}) == 3
    assert [float(r["auto_score"]) for r in rows if r["student"] == "Al Wu"] == [
        full_marks(),
        full_marks(LQR),
    ]


@pytest.mark.parametrize(
    ("path", "label", "name", "late"),
    [
        ("doejane_123_456_10_gps.ipynb", "123", "10_gps.ipynb", False),
        ("smith_2_123_456_06_mppi.ipynb", "123", "06_mppi.ipynb", False),
        ("smith_LATE_1_2_2027_1234_final.ipynb", "1", "2027_1234_final.ipynb", True),
        ("LATE_anon_aB3xY_456_a.ipynb", "anon_aB3xY", "a.ipynb", True),
        ("submissions/doe_123_456_a.ipynb", "123", "a.ipynb", False),
        ("A_B Team_12_assignsubmission_file/sub/a.ipynb", "A_B Team", "sub/a.ipynb", False),
        ("submitted/ada/06_mppi/a.ipynb", "ada", "06_mppi/a.ipynb", False),
        ("ada\\06_mppi\\a.ipynb", "ada", "06_mppi/a.ipynb", False),
    ],
)
def test_names_in_a_zip(tmp_path, path, label, name, late):
    archive = zipped(tmp_path / "a.zip", {path: b"content", "__MACOSX/._a.ipynb": b""})
    with files.open_files(archive) as listed:
        (found,) = attribute(listed, None, is_zip=True)
        assert (found.sender.label, found.origin.name, found.origin.late) == (label, name, late)
        assert found.file.read() == b"content"


@pytest.mark.parametrize(
    ("path", "limit", "words"),
    [
        ("../a/x.ipynb", None, "leaves its folder"),
        ("/a/x.ipynb", None, "leaves its folder"),
        ("C:\\a\\x.ipynb", None, "leaves its folder"),
        ("a/x.ipynb", "MAX_FILES", "more than 0 files"),
        ("a/x.ipynb", "MAX_ZIP_BYTES", "unpacks to more"),
    ],
)
def test_a_zip_past_the_limits_is_refused(tmp_path, monkeypatch, path, limit, words):
    if limit:
        monkeypatch.setattr(files, limit, 0)
    archive = zipped(tmp_path / "a.zip", {path: b"x"})
    with pytest.raises(CourseError, match=words), files.open_files(archive):
        pass


def resaved(text, separator=",", encoding="utf-8", above=(), change=lambda row: row):
    saved = io.StringIO()
    rows = [change(row) for row in csv.reader(io.StringIO(text))]
    csv.writer(saved, delimiter=separator).writerows([*above, rows[0], [], [""] * 3, *rows[1:]])
    return saved.getvalue().encode(encoding)


PLAIN = 'Username,Name,E-mail\njdoe,"Doe, Jane",j@example.org\njli,"Li, José",\n'
ONE_COLUMN = 'Name\n"Doe, Jane"\nJosé Li\n'
MOODLE = (
    worksheet((1, "Jo Doe", "j@example.org"), (2, "José Li", ""))
    .decode("utf-8-sig")
    .replace(",", ".")
    .replace(";", ",")
)


@pytest.mark.parametrize(
    "text", [CANVAS, PLAIN, ONE_COLUMN, MOODLE], ids=["canvas", "plain", "one", "moodle"]
)
@pytest.mark.parametrize(
    "how",
    [
        {"separator": ";", "encoding": "cp1252"},
        {"separator": "\t", "encoding": "utf-16"},
        {"encoding": "utf-8-sig", "above": [["Control, autumn 2027"], []]},
        {"separator": ";", "above": [["Class 7"], ["Exported", "today"]]},
        {"change": lambda row: ["", *(f" {cell} " for cell in row), ""]},
        {"change": lambda row: [f"{cell}.0" if cell.isdigit() else cell for cell in row]},
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, text, how):
    (tmp_path / "clean.csv").write_text(text, encoding="utf-8")
    (tmp_path / "saved.csv").write_bytes(resaved(text, **how))
    clean, saved = read_roster(tmp_path / "clean.csv"), read_roster(tmp_path / "saved.csv")
    assert (type(saved), saved.students) == (type(clean), clean.students)
    assert "José" in list(saved.students.values())[1].name


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "no header"),
        (b"a,b\n1,2", "no header"),
        (b"ID,NAME\n", "no students"),
        (b"PK\3\4\0\0\1", "as CSV"),
    ],
)
def test_a_roster_that_cannot_be_used_says_why(tmp_path, content, words):
    (tmp_path / "r.csv").write_bytes(content)
    with pytest.raises(CourseError, match=words):
        read_roster(tmp_path / "r.csv")


def test_an_ambiguous_column_is_an_error_and_a_new_one_gets_its_points(tmp_path):
    (tmp_path / "r.csv").write_text(CANVAS.replace("Essay", "06_mppi resit"), encoding="utf-8")
    roster = read_roster(tmp_path / "r.csv")
    with pytest.raises(CourseError, match="2 columns.*--column"):
        roster.columns((MPPI,), None)
    (new,) = roster.columns((LQR,), None)
    rows = csv.DictReader(io.StringIO(roster.upload({new: {3: 6.5}}, {new: 13}).decode()))
    assert [row[LQR] for row in rows] == ["13", "6.5"]


def test_folders_that_look_alike_are_different_students():
    people = People()
    labels = [people.add(Identity.of_folder(name)) for name in ("Al_Wu", "al wu", "AL_WU", "wu.al")]
    assert len({label.casefold() for label in labels}) == 4
    assert people.add(Identity.of_folder("al wu")) == "al wu"


def test_a_roster_in_several_scripts_keeps_its_accents(tmp_path):
    path = tmp_path / "roster.csv"
    path.write_bytes(CANVAS.replace("Manual Posting", "煎撂瞪并煎撂瞪并煎撂瞪并煎撂").encode())
    assert "Li, José" in [student.name for student in read_roster(path).students.values()]
