"""The study builder with its scripts, in Chromium."""

import base64

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from candlelight import design
from candlelight.server.accounts import sign_in
from candlelight.server.db.migrate import open_database
from support.dashboard import Experimenter
from support.server import Server

PIXEL = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")
PASTE = """(field, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("builder")
    with Server(f"sqlite:///{folder}/site.db", folder) as server:
        db = open_database(server.database_url)
        yield server, db, Experimenter(server.url, db)
        db.close()


class Builder:
    def __init__(self, page, site, template, at=""):
        server, _, self.user = site
        self.page, self.study = page, f"/studies/{template}"
        self.user.api.post("/studies", json={"template": template, "slug": template}).raise_for_status()
        self.user.sign_in(page)
        page.goto(f"{server.url}{self.study}/design?at={at}")
        self.screen = page.frame_locator("#screen")

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()
        expect(self.page.locator("[data-waiting]")).to_have_count(0)

    def field(self, label):
        return self.page.get_by_label(label).first

    def shows(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def accessible(self):
        found = Axe().run(self.page)
        assert not found.violations_count, found.generate_report()

    def saved(self, **files):
        self.shows("All changes saved")
        return design.load(self.user.api.get(f"{self.study}/design").json()["source"], files)


@pytest.fixture
def build(page, site):
    faults = []
    page.set_viewport_size({"width": 1366, "height": 768})
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    expect.set_options(timeout=30_000)
    yield lambda *arguments: Builder(page, site, *arguments)
    expect.set_options(timeout=None)
    assert faults == []


def test_a_scenario_is_built_beside_its_preview_and_opened(build, page):
    builder = build("blank")
    builder.press("Add a block")
    builder.accessible()
    builder.press("Jeffrey scenario")
    builder.field("What is the situation?").press_sequentially("A runner limps into the clinic.", delay=25)
    expect(builder.screen.get_by_text("A runner limps into the clinic.")).to_be_visible()
    expect(builder.field("What is the situation?")).to_be_focused()
    builder.field("Which event do people judge?").fill("She can walk home.")
    builder.field("Which possibilities").fill("The ankle is broken.\nThe ankle is sprained.")
    builder.shows("Suppose that the ankle is broken. How probable is it then that she can walk home?")
    builder.field("What do people learn?").fill("The ankle is swollen.")
    expect(builder.screen.get_by_text("The ankle is swollen.")).to_be_visible()
    builder.press("Add kind of evidence")
    picture = {"name": "x ray.gif", "mimeType": "image/gif", "buffer": PIXEL}
    page.get_by_label("Upload a picture").last.set_input_files(picture)
    expect(page.get_by_label("The picture in words").last).to_be_visible()
    builder.accessible()
    page.get_by_role("link", name="Review and open").click()  # which saves first
    builder.shows("The consent form is still the template’s placeholder.")
    builder.accessible()
    builder.press("Open to participants")
    page.get_by_role("link", name="Design", exact=True).click()
    evidence = builder.saved(**{"x ray.gif": PIXEL}).blocks[1].evidence
    assert [(each.text, each.image) for each in evidence] == [
        ("The ankle is swollen.", None),
        (None, "x ray.gif"),
    ]


def test_enter_does_what_each_field_suggests_and_the_preview_can_be_played(build, page):
    builder = build("gap", "problems")
    builder.field("Name of the new problem set").fill("mine")
    page.keyboard.press("Enter")
    builder.field("Option A of problem 1").fill("4 with 80%, otherwise 0")
    expect(page.get_by_role("cell", name="3.2", exact=True)).to_be_visible()
    builder.field("Option B of problem 1").fill("3")
    page.keyboard.press("Enter")
    expect(builder.field("Option A of problem 2")).to_be_focused()
    builder.field("Option A of problem 2").evaluate(PASTE, "rare\t32\t10%\t0\t90%\t3\t1\r\n")
    expect(builder.field("Option A of problem 2")).to_have_value("32 with 10%, otherwise 0")
    builder.accessible()
    builder.press("Choices from sampling")
    builder.field("Which problems?").select_option("mine")
    builder.field("A fixed number of random draws").check()
    expect(builder.field("Most draws in all")).to_be_hidden()
    page.get_by_label("Draws from each option", exact=True).fill("5")
    page.keyboard.press("Enter")
    loaded = builder.saved()
    assert [problem.name for problem in loaded.problems[loaded.blocks[3].problems]] == ["mine-1", "rare"]
    expect(builder.screen.locator("main[data-busy]")).to_have_count(0)
    builder.screen.get_by_role("button", name="Draw").first.click()
    expect(builder.screen.get_by_text("Draws so far: 1")).to_be_visible()
    builder.accessible()


def test_typed_text_survives_a_lost_connection_going_back_a_sign_out_and_a_clash(build, page, site):
    builder, (server, db, user) = build("classic", "consent"), site
    expect(builder.screen.get_by_text("I agree to take part")).to_be_visible()
    page.context.set_offline(True)
    builder.field("Consent form").fill("Typed offline.")
    builder.press("Save draft")
    builder.shows("The server cannot be reached.")
    page.context.set_offline(False)
    page.goto(f"{server.url}/studies/classic/open")
    builder.shows("This browser holds changes to the design that are not saved")
    page.go_back()
    expect(builder.field("Consent form")).to_have_value("Typed offline.")
    builder.shows("These are the changes that you had not saved.")

    page.context.clear_cookies()
    builder.field("Consent form").fill("Typed while signed out.")
    builder.shows("You are signed out.")
    user.cookie = sign_in.begin(db, user.actor)
    user.sign_in(page)
    user.api.patch("/studies/classic/design", json={"settings": [{"place": ["consent"], "value": "Theirs."}]})
    builder.press("Save draft")
    builder.shows("Someone else saved these changes")
    expect(builder.field("Consent form")).to_have_value("Typed while signed out.")
    builder.press("Save draft")
    assert builder.saved().consent == "Typed while signed out."
    assert page.evaluate("localStorage.length") == 0


def test_the_study_file_keeps_its_text_too_until_it_is_discarded(build, page):
    builder = build("beliefs")
    page.get_by_role("link", name="Study file").click()
    before = builder.field("The study file").input_value()
    builder.field("The study file").fill(before + "minuts: 3\n")
    page.reload()
    expect(builder.field("The study file")).to_have_value(before + "minuts: 3\n")
    builder.press("Save draft")
    builder.shows("Did you mean 'minutes'?")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name="Discard changes").click()
    expect(builder.field("The study file")).to_have_value(before)


def test_text_typed_as_soon_as_the_page_shows_is_kept_though_its_scripts_came_late(build, page):
    builder = build("valuation")
    page.route("**/design_editing.js", lambda script: (page.wait_for_timeout(1000), script.continue_()))
    page.goto(page.url.replace("/design", "/design/file"), wait_until="commit")
    builder.field("The study file").hover()  # waits until the browser draws the page
    builder.field("The study file").fill("title: Typed at once")
    page.reload()
    expect(builder.field("The study file")).to_have_value("title: Typed at once")
