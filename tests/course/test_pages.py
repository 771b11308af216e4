"""The report and the feedback say what is true, render offline, and can do nothing but be read."""

import re
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbgrader.api import Gradebook

from course.grading.pages.prose import render
from tests.course.lab import free_port, serving
from tests.course.submissions import MPPI, grade, hand_in, solved, with_essay
from tests.course.term import mark_by_hand

ESSAY = (
    "The **gaps** grow, as $e^{-S_k/\\lambda}$ shows.\n\n$$\\sum_k w_k = 1$$\n\nIt costs $5 or $6."
)
TRICKS = (
    "<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "![a](http://127.0.0.1:9/a.png)",
    "[a](javascript:alert(1))", "<http://127.0.0.1:9>", r"$\text{<script>alert(1)</script>}$",
    r"$\href{javascript:alert(1)}{a}$", r'$\color{red" onclick="alert(1)}{a}$', "$$", "$", "```",
    r"$\style{background:url(a)}{a}$", r"$\text{&lt;img src=x&gt;}$", "\n\n", r"\begin{align}<b>",
    r"\end{align}", r'$\hspace{1" onclick="x}$',
)  # fmt: skip


@given(st.lists(st.sampled_from(TRICKS) | st.text(max_size=5), max_size=8))
def test_prose_holds_only_harmless_tags(parts):
    for tag, attributes in re.findall(r"</?(\w+)([^>]*)>", render(" ".join(parts))):
        assert tag not in ("script", "img", "a", "b", "style", "iframe")
        assert not {"href", "src", "style", "onclick"} & set(
            re.findall(r'(\w+)="[^"]*"', attributes)
        )


def test_a_macro_that_would_expand_for_ever_is_shown_as_it_was_typed():
    began = time.process_time()
    assert "<code>" in render(r"$\newcommand{\a}{\a\a}\a$")
    assert time.process_time() - began < 5


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Six forget to normalise, each in their own way, and two have the wrong sign."""
    folder = tmp_path_factory.mktemp("pages")
    start = "def mppi_weights(costs, temperature):\n    return "
    for index in range(6):
        unnormalised = f"{start}{index + 2} * torch.exp(-(costs - costs.min()) / temperature)"
        hand_in(folder / "class", f"u{index}", solved(mppi_weights=unnormalised))
    for index in range(2):
        hand_in(
            folder / "class",
            f"s{index}",
            solved(mppi_weights=f"{start}(costs / temperature).softmax(0)"),
        )
    hand_in(folder / "class", "ada", with_essay(ESSAY + "\n\n".join(TRICKS[:8])))
    (folder / "list.csv").write_text('username,name\nada,"Doe, Ada"')
    options = ("--roster", folder / "list.csv")
    grade(folder / "class", folder / "out", *options)
    mark_by_hand(folder / "out", "ada", 2, r"Say *why* $\lambda$ matters.")
    grade(folder / "class", folder / "out", *options)
    return folder / "out"


def opened(browser, path):
    page = browser.new_context(offline=True).new_page()
    page.on("dialog", lambda dialog: pytest.fail(dialog.message))
    page.on("request", lambda r: r.url.startswith("file:") or pytest.fail(r.url))
    page.goto(path.as_uri())
    return page


def test_the_report_groups_mistakes_by_kind(out, browser):
    page = opened(browser, out / "report.html")
    rows = {row.split("\t")[0]: row for row in page.locator("tr").all_inner_texts()}
    counted = re.findall(r"(\d+) × (\w+ \w+)", rows["mppi_weights"])
    assert counted == [("6", "The result"), ("2", "The costliest")]
    assert "times a constant factor" in rows["mppi_weights"]
    assert "1 of 1" in rows["mppi_together"] and "8 not tried" in rows["mppi_together"]
    assert "8 did not answer" in rows["Written answer"]
    page.get_by_text("The written answers").click()
    assert page.locator(".prose strong").inner_text() == "gaps"


def test_feedback_has_the_students_name_and_renders_formulas(out, browser):
    page = opened(browser, out / "feedback/ada" / MPPI / f"{MPPI}.html")
    assert "Doe, Ada" in page.title()
    assert page.locator("msup").first.bounding_box()["height"] > 5
    assert page.locator(".prose em").inner_text() == "why"
    assert "It costs $5 or $6" in page.inner_text("body")
    assert page.locator("img, a, script").count() == 0


def test_formgrader_shows_names_and_formulas_with_no_network(out, browser, tmp_path):
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [sys.executable, "-m", "course", "mark", out, "--", "--no-browser", f"--port={port}"]
    command += ["--ip=127.0.0.1", "--IdentityProvider.token="]
    with Gradebook(f"sqlite:///{out / 'gradebook.db'}") as gradebook:
        copy = gradebook.find_submission_notebook(MPPI, MPPI, "ada").id
    with serving(command, f"{url}/api", tmp_path / "log"):
        page = browser.new_page()
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.on("dialog", lambda dialog: pytest.fail(dialog.message))
        page.goto(f"{url}/formgrader/submissions/{copy}/")
        answer = page.locator(".nbgrader_cell:has(#mppi-answer) .rendered_html")
        assert answer.locator("msup").first.bounding_box()["height"] > 5
        assert "It costs $5 or $6" in answer.inner_text() and "&#" not in page.inner_text("body")
        assert "Doe, Ada" in page.locator("a.name-shown").text_content()
        answer.screenshot(path=tmp_path / "answer.png")
