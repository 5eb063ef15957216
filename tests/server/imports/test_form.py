"""The guided form, in a browser."""

import io
import os
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
import xlsxwriter
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import candlelight
from candlelight.server.db.migrate import open_database
from candlelight.server.drafts import service as drafts
from support import lab_files
from support.analyses import work_off
from support.dashboard import Experimenter
from support.server import Server

pytestmark = pytest.mark.slow


@contextmanager
def serving(folder):
    db = open_database(url := f"sqlite:///{folder}/form.db")
    with Server(url, folder) as server:
        yield server, db, Experimenter(server.url, db)
    db.close()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("form")) as found:
        yield found


class Researcher:
    def __init__(self, page, site):
        self.page, (self.server, self.db, self.person) = page, site
        self.person.sign_in(page)
        page.set_default_timeout(60_000)
        self.complaints = []
        page.on("pageerror", self.complaints.append)

    def upload(self, files, at="/uploads", field="Your files"):
        self.page.goto(self.server.url + at)
        if isinstance(files, dict):
            files = [
                {
                    "name": name,
                    "mimeType": "text/plain",
                    "buffer": own.encode() if isinstance(own, str) else own,
                }
                for name, own in files.items()
            ]
        self.page.get_by_label(field).set_input_files(files)
        self.press("Upload")

    def press(self, name):
        self.look()
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=name).click()

    def look(self):
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=f"{folder}/{len(list(Path(folder).iterdir())):02}.png", full_page=True)

    def say(self, label, answer, within=None):
        place = self.page.get_by_role("region", name=within) if within else self.page
        control = place.get_by_label(label, exact=True).filter(visible=True)
        if control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(label=answer)
        else:
            control.fill(answer)
            control.blur()
        self.page.wait_for_selector("form[data-reshaping]", state="detached")

    def accessible(self):
        found = Axe().run(self.page)
        assert not found.violations_count, found.generate_report()

    def check_that_a_child_process_opened_the_files(self):
        if hasattr(psutil.Process, "memory_maps"):
            mapped = psutil.Process(self.server.process.pid).memory_maps()
            assert not any("polars" in own.path for own in mapped)

    def totals(self):
        return dict(stat.inner_text().split("\n") for stat in self.page.locator(".stat").all())

    def recipe(self, path):
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name="Download the recipe").click()
        download.value.save_as(path)
        return path

    def report(self):
        self.press("Yes, analyse")
        assert work_off(self.db) == 1
        return self.page.locator("#table-estimates").text_content()


@pytest.fixture
def researcher(page, site):
    found = Researcher(page, site)
    yield found
    assert not found.complaints
    found.check_that_a_child_process_opened_the_files()


@pytest.fixture
def designer(page, tmp_path):
    """Has a server of its own, as the builder loads polars to show an accepted sheet."""
    with serving(tmp_path) as own:
        yield (found := Researcher(page, own))
    assert not found.complaints


def test_a_log_as_it_was_published(researcher, real_data):
    page = researcher.page
    researcher.upload([real_data / "raw" / "hertwig2004.csv"])
    researcher.press("Next: the columns")
    researcher.press("Next: check")
    expect(page.get_by_role("alert")).to_contain_text("Say which option '0' stands for.")
    for column in ("Option drawn from", "Choice"):
        researcher.say(f"{column}: “0” means", "Option A")
        researcher.say(f"{column}: “1” means", "Option B")
    researcher.say("Choice: “-1” means", "No choice in this row")
    researcher.press("Next: check")
    assert list(researcher.totals().values()) == ["50", "150", "6", "3,136", "15"]
    shares = page.locator("tbody tr td:last-child").all_inner_texts()
    assert shares == ["88%", "44%", "28%", "56%", "20%", "12%"]
    assert "Diffuse" in researcher.report()


@pytest.mark.full
def test_nine_files_from_r_as_they_were_published(researcher, real_data):
    researcher.upload(sorted((real_data / "raw" / "wulff2015").iterdir()))
    researcher.press("Next: the columns")
    for card, column in (("Choices", "Choice"), ("Draws", "Option drawn from")):
        researcher.say(f"{column}: “0” means", "Option A", card)
        researcher.say(f"{column}: “1” means", "Option B", card)
    researcher.press("Next: check")
    totals = researcher.totals()
    assert (totals["Participants"], totals["Choices"], totals["Draws"]) == ("124", "1,954", "49,610")
    expect(researcher.page.get_by_text("the other 1,895")).to_be_visible()
    estimates = researcher.report()
    researcher.look()
    assert all(number in estimates for number in ("941.308", "933.595", "1.165"))


def test_a_workbook_with_its_own_headings_and_its_recipe_used_again(researcher, tmp_path):
    page, book = researcher.page, io.BytesIO()
    with xlsxwriter.Workbook(book) as written:
        written.add_worksheet("Read me").write_column(0, 0, ["Pilot", "May"])
        sheet = written.add_worksheet("Day <1>")
        for row, line in enumerate(lab_files.DESCRIBED.splitlines()):
            sheet.write_row(row, 0, line.replace("outA2", "otherwise").split(";"))
    researcher.upload({"pilot.xlsx": book.getvalue()})
    expect(page.get_by_label("pilot.xlsx, sheet Read me holds")).to_have_value("")
    expect(page.get_by_label("pilot.xlsx, sheet Day <1> holds")).to_have_value("choices")
    researcher.accessible()
    researcher.press("Next: the columns")
    researcher.say("Choice: “1” means", "Option A")
    researcher.say("Mode", "Condition")
    researcher.say("Amount of outcome 2 of A", "otherwise")
    researcher.say("Choice: “2” means", "Option B")
    page.get_by_text("Rows to leave out").click()
    researcher.say("Column to select rows by", "Subject")
    page.get_by_role("checkbox", name="3 (1)").check()
    researcher.accessible()
    researcher.press("Next: check")
    told = "Participant 1 was told that A pays 32 (2.5%) or −1 (97.5%) and B pays 3 for sure, then chose B."
    expect(page.get_by_text(told)).to_be_visible()
    assert researcher.totals() == {"Participants": "2", "Choices": "3", "Problems": "2"}
    researcher.accessible()
    researcher.look()

    recipe = researcher.recipe(tmp_path / "recipe.yaml")
    (tmp_path / "pilot.xlsx").write_bytes(book.getvalue())
    assert candlelight.read_choices(recipe).chose_a.tolist() == [True, False, False]
    researcher.upload([recipe, tmp_path / "pilot.xlsx"])
    expect(page.get_by_text(told)).to_be_visible()
    researcher.upload({"recipe.yaml": recipe.read_bytes(), "renamed.xlsx": book.getvalue()})
    researcher.say("renamed.xlsx, sheet Day <1> holds", "Choices: a row for each choice")
    researcher.press("Next: the columns")
    researcher.press("Next: check")
    expect(page.get_by_text(told)).to_be_visible()


def test_judgments_from_qualtrics(researcher):
    researcher.upload({"survey.csv": lab_files.QUALTRICS})
    researcher.press("Next: the columns")
    for column, question, phase in (
        ("Q1_1", "G", "1"),
        ("Q2_1", "G|B", "1"),
        ("Q3_1", "G", "2"),
        ("Q4_1", "G", "2"),
    ):
        researcher.say(f"Question of {column}", question)
        researcher.say(f"Phase of {column}", phase)
    researcher.say("Condition: “1” means", "experimental")
    researcher.say("Condition: “2” means", "control")
    researcher.accessible()
    researcher.press("Next: check")
    researcher.look()
    assert list(researcher.totals().values()) == ["3", "1", "6", "1"]
    said = "Participant R_3 (control), after the experience, put the probability of G at 60%."
    expect(researcher.page.get_by_text(said)).to_be_visible()


def test_choices_from_google_forms_with_the_problems_typed_in(researcher):
    researcher.upload({"Gambles.csv": lab_files.GOOGLE_FORMS})
    researcher.press("Next: the columns")
    researcher.say("Mode", "Always description")
    for column, name, amount, chance in (
        ("Which do you prefer?", "likely", "4", "80%"),
        ("Which do you prefer? (2)", "rare", "32", "0,1"),
    ):
        researcher.say(f"Problem of {column}", name)
        for label, typed in (
            ("A pays", amount),
            ("A with probability", chance),
            ("A or else", "0"),
            ("B pays", "3"),
        ):
            researcher.say(f"{label} of {column}", typed)
    for control in researcher.page.get_by_label(" means").all():
        control.select_option("B" if "for sure" in control.get_attribute("aria-label") else "A")
    researcher.press("Next: check")
    researcher.look()
    rows = [row.split("\t") for row in researcher.page.locator("tbody tr").all_inner_texts()]
    assert rows == [
        ["likely", "4 (80%) or 0 (20%)", "3 for sure", "3", "33%"],
        ["rare", "32 (10%) or 0 (90%)", "3 for sure", "3", "33%"],
    ]


def test_a_studys_problems_from_the_sample_and_from_a_labs_own_sheet(designer):
    researcher, page, person = designer, designer.page, designer.person
    person.api.post("/studies", json={"template": "gap", "slug": "sheet"}).raise_for_status()
    at = "/studies/sheet/design/problem-sheet"

    def problems():
        return next(iter(drafts.stored(researcher.db, person.actor, "sheet").load().problems.values()))

    researcher.upload({"mine.xlsx": person.web.get(f"{at}/sample.xlsx").content}, at, "Your spreadsheet")
    expect(page.get_by_text("9 (33.33%), 3 (33.33%) or −3 (33.33%)")).to_be_visible()
    researcher.check_that_a_child_process_opened_the_files()
    researcher.press("Yes, use these problems")
    assert [problem.name for problem in problems()] == ["gain", "rare loss", "two gambles", "three outcomes"]

    own = "Nr;Gewinn;Chance;Sicher\n=1;4;80;3\n2;32;10;3,5\n"
    researcher.upload({"Lotterien.csv": own}, at, "Your spreadsheet")
    researcher.press("Next: the columns")
    researcher.say("Amount of outcome 1 of A", "Gewinn")
    researcher.say("Amount of outcome 1 of B", "Sicher")
    researcher.press("Next: check")
    expect(page.get_by_role("alert")).to_contain_text("probabilit")
    researcher.look()
    page.get_by_role("link", name="Change the columns").click()
    researcher.say("Probability of outcome 1 of A", "Chance")
    researcher.say("Scale of the probabilities", "From 0 to 100")
    researcher.say("Amount of outcome 2 of A", "The same in every row…")
    researcher.say("Amount of outcome 2 of A, in every row", "0")
    researcher.press("Next: check")
    researcher.press("Yes, use these problems")
    assert [(each.name, each.a.pairs(), each.b.pairs()) for each in problems()] == [
        ("=1", [(4, 0.8), (0, 0.2)], [(3, 1)]),
        ("2", [(32, 0.1), (0, 0.9)], [(3.5, 1)]),
    ]
    assert "Lotterien" not in person.web.get("/uploads").text


def test_rounds_with_feedback_in_a_labs_own_codes(researcher):
    rows = [
        f"{who},1,{trial},{trial % 2},{3 if trial % 2 else 4},{0 if trial % 2 else 3},{int(trial > 1)}"
        for who in (1, 2)
        for trial in range(1, 6)
    ]
    researcher.upload({"log.csv": "\n".join(["Subject,Game,Trial,Choice,Payoff,Forgone,Feedback", *rows])})
    researcher.press("Next: the columns")
    researcher.say("Choice: “0” means", "Option A")
    researcher.say("Choice: “1” means", "Option B")
    researcher.say("Feedback: “0” means", "none")
    researcher.say("Feedback: “1” means", "full")
    researcher.press("Next: check")
    totals = researcher.totals()
    assert (totals["Rounds"], totals["With no feedback"], totals["With full feedback"]) == ("10", "2", "8")
    researcher.press("Yes, analyse")
    assert work_off(researcher.db) == 1
    expect(researcher.page.get_by_text("people switched options in 100% of the rounds").first).to_be_visible()
    researcher.look()
    researcher.page.goto(researcher.page.url.partition("#")[0] + "/analyses")
    expect(researcher.page.get_by_text("The typical person").first).to_be_visible()


def test_certainty_equivalents_are_recognised_and_ask_for_one_option(researcher):
    text = "subject,lottery,x1,p1,x2,CE\n1,L1,100,0.1,0,12.5\n1,L2,80,0.5,20,44\n2,L1,100,0.1,0,9\n"
    researcher.upload({"equivalents.csv": text})
    page = researcher.page
    researcher.press("Next: the columns")
    expect(page.get_by_role("columnheader", name="Option A")).to_have_count(1)
    expect(page.get_by_role("columnheader", name="Option B")).to_have_count(0)
    researcher.say("Mode", "Always description")
    researcher.press("Next: check")
    assert researcher.totals()["Valuations"] == "3"
    researcher.press("Yes, analyse")
    assert work_off(researcher.db) == 1
    expect(page.get_by_text("3 valuations by 2 participants allow no verdict")).to_be_visible(timeout=60_000)
