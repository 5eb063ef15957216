"""Versions keep their own files, and edits cannot bring in a bonus that nobody chose."""

import io
from zipfile import ZipFile

import pytest
from sqlalchemy import delete, update

from candlelight import design
from candlelight.core.errors import Forbidden, InvalidInput
from candlelight.files.choices import read_choices
from candlelight.server.accounts import service as accounts
from candlelight.server.actors import OPERATOR
from candlelight.server.drafts import service as drafts
from candlelight.server.drafts import versions
from candlelight.server.exports import service as exports
from candlelight.server.studies import service as studies
from candlelight.server.studies import team
from candlelight.server.studies.tables import studies as study_table
from candlelight.server.studies.tables import version_files
from candlelight.server.studies.team import audit_entries
from support.collecting import Fieldwork
from support.dashboard import PASSWORD

SOURCE = """slug: sheets
title: Sheets
consent: Do you agree? ![A dot](dot.svg)
problems: {main: {file: problems.csv}}
blocks: [{type: description, problems: main}]
"""
OLD = b"problem,a_x1,a_p1,a_x2,a_p2,b_x1,b_p1,note\np1,4,0.8,0,0.2,3,1,mine\n=p2,1,1/3,2,2/3,2,1,\n"
NEW = OLD.replace(b"p1,4,0.8", b"p1,40,0.8")
FILES = {"problems.csv": OLD, "dot.svg": b"<svg/>"}


def unzipped(db, number):
    packed = ZipFile(io.BytesIO(versions.as_download(db, OPERATOR, "sheets", number)[1]))
    files = {name: packed.read(name) for name in packed.namelist()}
    return files.pop(f"sheets-{number}.yaml").decode(), files


def test_a_replaced_file_is_listed_and_each_version_downloads_its_own(db):
    studies.open_source(db, OPERATOR, SOURCE, FILES)
    replaced = {"problems.csv": NEW, "dot.svg": b"<svg />"}
    drafts.attach(db, OPERATOR, "sheets", replaced)
    drafts.amend(db, OPERATOR, "sheets", [(("title",), "Renamed")])
    studies.open_draft(db, OPERATOR, "sheets")
    second, first = versions.history(db, OPERATOR, "sheets")
    assert (first.changes, "+title: Renamed" in second.changes) == ([], True)
    assert second.summary[-2:] == [
        "Problem set “main”: In the problem “p1”, option A was “4 with 80%, otherwise 0”, "
        "and is now “40 with 80%, otherwise 0”.",
        "Picture “dot.svg”: It was replaced.",
    ]
    assert (unzipped(db, 1), unzipped(db, 2)[1]) == ((SOURCE, FILES), replaced)

    with db.write() as connection:  # as in a database of the first format
        connection.execute(delete(version_files))
    assert design.load(*unzipped(db, 1)) == design.load(SOURCE, FILES)


def test_an_edit_that_is_overtaken_while_it_is_checked_keeps_both(sqlite, monkeypatch):
    args, check = (sqlite, OPERATOR, "sheets"), design.load
    studies.create(sqlite, OPERATOR, SOURCE, FILES)

    def overtaken(*given, **settings):
        monkeypatch.undo()
        drafts.amend(*args, [(("title",), "Theirs")])
        return check(*given, **settings)

    monkeypatch.setattr(design, "load", overtaken)
    drafts.amend(*args, [(("quota",), "7")])
    saved = drafts.stored(*args).load()
    assert (saved.title, saved.quota) == ("Theirs", 7)


def test_a_version_downloads_the_files_that_its_recipe_names(db):
    source = SOURCE.replace("problems.csv", "recipe.yaml")
    files = FILES | {"recipe.yaml": b"problems: [{file: prob*.csv}]"}
    studies.open_source(db, OPERATOR, source, files)
    drafts.attach(db, OPERATOR, "sheets", {"problems.csv": NEW})
    assert unzipped(db, 1) == (source, files)


def test_review_shows_a_replaced_spreadsheet_and_the_budget(owner, shared_db):
    payment = "quota: 10\npayment: {currency: GBP, fee: 2, bonus: {rate: 0.1, floor: 0.05}}\n"
    studies.open_source(shared_db, owner.actor, SOURCE + payment, FILES)
    owner.api.put("/studies/sheets/design/attachments/problems.csv", content=NEW)
    review = owner.web.get("/studies/sheets/open").text
    for words in (
        "is now “40 with 80%",
        "Smallest bonus</dt><dd>£0.05",
        "Largest bonus</dt><dd>£4.00",
        "£60.00",
    ):
        assert words in review
    assert owner.api.get("/studies/sheets/design/budget").json()["most"] == 6000
    assert (
        ZipFile(io.BytesIO(owner.api.get("/studies/sheets/versions/1/file").content)).read("problems.csv")
        == OLD
    )


def test_gambles_of_one_name_from_two_versions_are_analysed_apart(shared_db, tmp_path):
    source = SOURCE.replace("slug: sheets", "slug: apart")
    for sheet in (OLD, NEW):
        study = Fieldwork(shared_db, source, files=FILES | {"problems.csv": sheet})
        study.take_part()
    exports.save(*study.args, "csv", "real", tmp_path)
    assert sorted(read_choices(tmp_path / "choices.csv").problem.names) == ["=p2", "p1 (1)", "p1 (2)"]


def test_no_version_is_opened_without_a_rate_but_one_that_was_frozen_goes_on(db, monkeypatch):
    args = db, OPERATOR, "sheets"
    without = SOURCE + "payment: {currency: GBP, bonus: {trials: 1}}\n"
    studies.create(db, OPERATOR, SOURCE, FILES)
    with pytest.raises(design.StudyFileError, match="choose the 'rate'"):
        drafts.save(*args, without, base=SOURCE)
    with pytest.raises(design.StudyFileError, match="choose the 'rate'"):
        drafts.amend(*args, [(("payment", "currency"), "GBP"), (("payment", "bonus"), {})])
    with pytest.raises(InvalidInput, match="has no rate"):
        studies.open_source(db, OPERATOR, without, FILES, replace_draft=True)
    with monkeypatch.context() as first_release:
        first_release.setattr(studies, "require_rate", lambda loaded: None)
        studies.open_source(db, OPERATOR, without, FILES, replace_draft=True)
    assert studies.open_source(db, OPERATOR, without, FILES).version == 1
    assert drafts.stored(*args).current.design["payment"]["bonus"]["rate"] == "1"
    drafts.amend(*args, [(("title",), "Renamed")])
    with pytest.raises(InvalidInput, match="has no rate"):
        studies.open_draft(*args)
    drafts.amend(*args, [(("payment", "bonus", "rate"), "1")])
    assert studies.open_draft(*args).version == 2


def test_outcomes_in_the_payments_currency_need_no_rate(sqlite):
    paid = SOURCE + "payment: {currency: GBP, bonus: {trials: 1}}\n"
    with pytest.raises(InvalidInput, match="has no rate"):
        studies.open_source(sqlite, OPERATOR, paid + "currency: EUR\n", FILES)
    assert (
        studies.open_source(sqlite, OPERATOR, paid + "currency: GBP\n", FILES, replace_draft=True).version
        == 1
    )


def test_a_stored_bonus_with_nothing_to_play_out_can_be_mended_but_not_opened(db):
    args, plain = (
        (db, OPERATOR, "a"),
        "slug: a\ntitle: A\nconsent: A\nblocks: [{type: instructions, text: A}]\n",
    )
    studies.create(db, OPERATOR, plain, {})
    with db.write() as connection:
        connection.execute(update(study_table).values(draft=plain + "payment: {currency: GBP, bonus: {}}\n"))
    assert drafts.get(*args).arms == ["main"]
    with pytest.raises(design.StudyFileError, match="nothing in this study can be played out"):
        studies.open_draft(*args)
    drafts.amend(*args, [(("payment", "bonus"), None)])
    assert studies.open_draft(*args).version == 1


def test_only_an_owner_can_close_a_study_whose_results_are_hidden(db):
    owner, editor = (accounts.create(db, f"{name}@example.org", PASSWORD) for name in ("owner", "editor"))
    studies.open_source(db, owner, SOURCE, FILES)
    team.grant(db, owner, "", "sheets", editor.email, "editor")
    studies.hide_results(db, owner, "sheets", True)
    for state in ("resume", "pause"):
        studies.move(db, editor, "sheets", state)
        with pytest.raises(Forbidden, match="only an owner"):
            studies.move(db, editor, "sheets", "close")
    assert studies.results_hidden(studies.get(db, editor, "sheets"))
    assert not studies.results_hidden(studies.move(db, owner, "sheets", "close"))
    assert "hidden results" in audit_entries(db, owner, "sheets").items[0].detail
