"""A Prolific study from the first account to the report, in Chromium."""

import csv
import io
import re
from contextlib import closing
from zipfile import ZipFile

from playwright.sync_api import expect

from candlelight.server.db.migrate import open_database
from support.dashboard import PASSWORD
from support.participant import Participant, complete
from support.runs import allow_haste
from support.server import Server

PEOPLE = [f"{number}f3a9c0e7b1d24685ace1357" for number in range(3)]
PATIENCE_MS = 120_000


def press(page, name, confirm=False):
    button = page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    )
    button.first.click()
    if confirm:
        page.locator("#confirm").get_by_role("button", name=name).click()


def build(page):
    press(page, "New study")
    page.wait_for_url("**/new")  # and for its script, which suggests the short name
    page.get_by_label("Title").fill("Rare événements")
    page.get_by_role("radio", name="The description-experience gap").check()
    press(page, "Create draft")
    press(page, "Payment")
    press(page, "Add payment")
    page.get_by_label("Fee", exact=True).fill("2")
    press(page, "Add bonus")
    page.get_by_label("What is one unit of outcome worth?").fill("0.01")
    page.get_by_label("Smallest bonus").fill("0.75")
    page.get_by_label("Largest bonus").fill("0.75")
    press(page, "main")
    page.get_by_label("How many problems?").fill("many")
    press(page, "Save draft")
    expect(page.get_by_label("How many problems?")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("How many problems?").fill("3")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The draft is saved.")).to_be_visible()


def test_a_study_from_the_first_account_to_its_report(browser, page, tmp_path):
    page.set_default_timeout(PATIENCE_MS)
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message))
    with Server(f"sqlite:///{tmp_path}/path.db", tmp_path, worker=True) as server:
        page.goto(re.search(r"http\S+/welcome/\S+", server.log.read_text())[0])
        page.get_by_label("Email address").fill("first@example.org")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Create account")
        build(page)

        page.get_by_text("Try it as a participant").click()
        with page.expect_popup() as opened:
            press(page, "Preview experience")
        opened.value.wait_for_url("**/s/rare-evenements?pass=*")
        Participant(opened.value).settle().advance_to("sampling")
        opened.value.close()

        press(page, "Recruit")
        page.get_by_role("radio", name="Prolific").check()
        page.get_by_role("group", name="Finished").get_by_label("Completion code").fill("C0DE")
        press(page, "Save recruiting")
        press(page, "Review and open")
        press(page, "Open to participants")
        address = page.locator(".copyable code").inner_text()
        with closing(open_database(server.database_url)) as db:
            allow_haste(db, "rare-evenements")

        press(page, "Overview")
        references = []
        for person in PEOPLE:
            link = address.replace("{{%PROLIFIC_PID%}}", person).replace("{{%STUDY_ID%}}", "6" * 24)
            link = link.replace("{{%SESSION_ID%}}", f"5{person[:-1]}")
            with browser.new_context() as theirs:
                participant = complete(theirs.new_page(), link, hurry=True)
                expect(participant.page.locator("a[href$='complete?cc=C0DE']")).to_be_visible()
                references.append(participant.reference)
        finished = page.locator(".stat", has=page.get_by_text("Analysed", exact=True)).locator("strong")
        expect(finished).to_have_text(re.compile(r"^3\b"), timeout=PATIENCE_MS)  # with no reload

        press(page, "Participants")
        press(page, references[0])
        page.get_by_label("Reason for excluding").fill("Wrote to say that they guessed")
        press(page, "Exclude")
        expect(page.get_by_role("button", name="Restore")).to_be_visible()

        press(page, "Payments")
        press(page, "Make a Prolific batch", confirm=True)
        assert sorted(page.locator(".copyable code").inner_text().split()) == [
            f"{each},0.75" for each in PEOPLE
        ]

        press(page, "Export")
        with page.expect_download() as download:
            page.locator("a[href*='/export/csv']").click()
        table = ZipFile(download.value.path()).read("choices.csv").decode("utf-8-sig")
        exported = [row["participant"] for row in csv.DictReader(io.StringIO(table))]
        assert sorted(exported) == sorted(references[1:] * 3)

        press(page, "Results")
        expect(page.locator(".doc")).to_contain_text("Wrote to say that they guessed", timeout=PATIENCE_MS)
        with page.expect_download() as download:
            page.locator("a[href$='report.html']").first.click()
        assert "Rare événements" in download.value.path().read_text(encoding="utf-8")
    assert faults == []
    assert not any(person in server.log.read_text() for person in PEOPLE)
