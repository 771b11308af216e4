"""Each command that a lesson, the welcome page or the manual prints works as it is printed.

A learner's commands are run. The others train, grade, build or open a server, so they only go
through the real argument parser here, and have tests of their own.
"""

import importlib.util
import re
import shlex
from pathlib import Path

import pytest

from course.cli import main, parse
from course.study import finding, welcome, workspace
from course.syllabus import shipped
from tests.lessons.support import LESSONS, ROOT, read

COURSE = r"(?:course|py(?:thon3?)? start\.py)"
COMMAND = rf"(?:{COURSE}|python -m benchmarks\S*|nbgrader)(?: .*)?"
PLACEHOLDER = r"(?<!\S)(ARGS|COMMAND|LESSON|NN\w*)\b|\.\.\.|…"
RUN = ("check", "status", "update")


def commands_in(markdown):
    """Those in code spans, and on the lines of code blocks."""
    fence = r"^ *```(\w*)\n(.*?)^ *```"
    blocks = [text for kind, text in re.findall(fence, markdown, re.M | re.S) if kind != "python"]
    lines = "\n".join(blocks).replace("\\\n", " ").splitlines()
    spans = re.findall(r"`([^`]+)`", re.sub(fence, "", markdown, flags=re.M | re.S))
    tidy = (" ".join(re.sub(r"\s#.*", "", text).split()).lstrip("!") for text in lines + spans)
    return [text for text in tidy if re.fullmatch(COMMAND, text) and " " in text]


def printed():
    """For each command, the lesson that prints it. The other pages stand in for the first."""
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    texts = [(LESSONS[0], page.read_text("utf-8")) for page in pages]
    texts.append((LESSONS[0], welcome.INSTRUCTIONS + welcome.NEWS))
    for lesson in LESSONS:
        cells = read(lesson)["cells"]
        texts += [(lesson, cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
    found = {command: lesson for lesson, text in texts for command in commands_in(text)}
    return {command: at for command, at in found.items() if not re.search(PLACEHOLDER, command)}


PRINTED = printed()
OURS = {
    command: shlex.split(re.sub(COURSE, "", command, count=1))
    for command in PRINTED
    if re.match(COURSE, command)
}
LEARNERS = [command for command, words in OURS.items() if words and words[0] in RUN]


def test_commands_are_found_wherever_they_are_printed():
    page = "`course`, `course check\n06`\n\n  ```sh\n  course book \\\n 06  # why\n  ls\n  ```\n"
    assert commands_in(page) == ["course book 06", "course check 06"]
    assert {"course status", "course update", "python start.py"} <= set(PRINTED)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    workspace.fill(work := tmp_path_factory.mktemp("a course") / "work")
    return work


@pytest.mark.parametrize("command", LEARNERS)
def test_a_learners_command_runs(command, folder, monkeypatch, capsys):
    words = OURS[command]
    monkeypatch.chdir(folder / PRINTED[command])
    status, said = main(words), capsys.readouterr()
    if words[0] != "check":
        assert status == 0 and str(folder) in said.out
        return
    assert status == 1 and "holds no answers" in said.out, said.err
    checked = finding.find_notebook(parse(words).lesson).resolve()
    for standing in (folder, folder.parent) if words[1:] else ():
        monkeypatch.chdir(standing)
        assert finding.find_notebook(words[1]).resolve() == checked


@pytest.mark.parametrize("command", [command for command in OURS if command not in LEARNERS])
def test_any_other_command_of_the_course_is_understood(command):
    words = OURS[command]
    if words[:1] == ["test"]:  # start.py hands the rest to pytest
        assert [word for word in words if "/" in word and not (ROOT / word).exists()] == []
    elif len(words) == 1:  # a page may name a command without its arguments
        with pytest.raises(SystemExit, match="0"):
            parse([*words, "--help"])
    elif words:
        assert parse(words).run.__name__ == words[0]


@pytest.mark.parametrize("command", [command for command in PRINTED if "-m benchmarks" in command])
def test_a_benchmark_exists_and_knows_its_options(command):
    _, _, module, *words = shlex.split(command)
    spec = importlib.util.find_spec("benchmarks.__main__" if module == "benchmarks" else module)
    source = Path(spec.origin).read_text("utf-8")
    assert '"__main__"' in source
    assert [word for word in words if word.startswith("--") and f'"{word}"' not in source] == []


@pytest.mark.parametrize("command", [command for command in PRINTED if command[:8] == "nbgrader"])
def test_nbgrader_has_the_command_and_the_course_has_the_lesson(command):
    from nbgrader.apps import NbGraderApp

    words = shlex.split(command)
    assert words[1] in NbGraderApp.subcommands
    named = {word for word in words if re.fullmatch(r"\d\d\w?_\w+", word)}
    assert named <= {lesson.name for lesson in shipped()}
