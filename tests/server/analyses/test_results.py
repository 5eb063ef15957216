"""A study's results through the API and the dashboard."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from sqlalchemy import func, select

import candlelight
from candlelight.core.progress import silent
from candlelight.server.analyses import results
from candlelight.server.analyses.tables import analysis_files
from candlelight.server.application.assembly import create_app
from candlelight.server.db.migrate import open_database
from candlelight.server.exclusions import service as exclusions
from candlelight.server.jobs import claims
from candlelight.server.jobs.computation import compute
from candlelight.server.participation import bots
from candlelight.server.privacy import service as privacy
from candlelight.server.runs.tables import runs
from candlelight.server.studies import service as studies
from support.analyses import work_off
from support.dashboard import Experimenter
from support.runs import allow_haste
from support.server import Server

pytestmark = pytest.mark.slow

STUDY = """
slug: small
title: Small <study>
consent: Do you agree?
arms: [{name: left}, {name: right}]
problems: {main: {generate: {count: 6, seed: 1, domains: [gains]}}}
blocks: [{type: description, problems: main}]
"""


@pytest.fixture(autouse=True)
def no_rest(monkeypatch):
    monkeypatch.setattr(results, "REST", 0)


def opened(db, prefix=""):
    owner = Experimenter(create_app(db, f"http://testserver{prefix}"), db)
    studies.open_source(db, owner.actor, STUDY, {})
    allow_haste(db, "small")
    return owner


def current(db, owner, **query):
    """The finished report, and its numbers."""
    owner.api.get("/studies/small/results", params=query)
    work_off(db)
    latest = owner.api.get("/studies/small/results", params=query).json()["latest"]
    assert not latest["out_of_date"]
    return latest, owner.api.get(f"/analyses/{latest['id']}/data").json()


def people(data):
    return data["two_stage"]["pooled"]["description"]["participants"]


def a_run(db):
    with db.read() as connection:
        return connection.execute(select(runs).order_by(runs.c.id)).first()


def test_test_runs_are_shown_and_labelled_until_someone_real_takes_part(sqlite):
    owner = opened(sqlite, "/lab")
    assert "Nobody has finished yet" in owner.web.get("/studies/small/results").text
    bots.fill(sqlite, "small", 11, seed=1)  # with only a few, the fit may not converge, and has no curve
    latest, data = current(sqlite, owner)
    assert (latest["runs"], people(data), data["simulated"]) == ("test", 11, True)
    page = owner.web.get("/studies/small/results").text
    assert (
        "These data are simulated" in page
        and f'src="/lab/analyses/{latest["id"]}/files/weighting.svg"' in page
    )

    for name in ("weighting.svg", "estimates.tex"):
        assert "Simulated data" in owner.api.get(f"/analyses/{latest['id']}/files/{name}").text

    bots.fill(sqlite, "small", 1, "real", seed=2)
    latest, data = current(sqlite, owner)
    assert (latest["runs"], people(data), data["simulated"]) == ("real", 1, False)
    for address in ("/studies/small", "/studies/small/results"):
        assert "this leaves out 11 of them" in owner.web.get(address).text
        assert "this leaves out" not in owner.web.get(address + "?runs=all").text
    assert people(current(sqlite, owner, runs="all")[1]) == 12
    assert work_off(sqlite) == 0


def test_an_exclusion_outdates_results_and_is_counted_in_its_arm(db):
    owner = opened(db)
    bots.fill(db, "small", 4, "real", seed=1)
    before, _ = current(db, owner)
    run = a_run(db)
    exclusions.exclude(db, owner.actor, "small", run.reference, "fell asleep")
    assert owner.api.get(f"/analyses/{before['id']}").json()["out_of_date"]
    assert "Out of date" in owner.web.get("/studies/small/results").text
    after, data = current(db, owner)
    assert people(data) == 3
    assert (
        f"(fell asleep): 1 in {run.arm}" in owner.api.get(f"/analyses/{after['id']}/files/report.html").text
    )


def test_hidden_results_are_hidden_everywhere_until_the_study_closes(sqlite):
    owner = opened(sqlite)
    bots.fill(sqlite, "small", 2, "real", seed=1)
    address = f"/analyses/{current(sqlite, owner)[0]['id']}"
    studies.hide_results(sqlite, owner.actor, "small", True)
    assert owner.api.get("/studies/small/results").json()["latest"] is None
    assert owner.api.post("/studies/small/analyses", json={"kind": "fit"}).status_code == 403
    for path in ("/data", "/files", "/files/results.zip"):
        assert owner.api.get(address + path).status_code == 403
    assert owner.web.get(f"{address}/files/weighting.svg").status_code == 403
    for path in (address, "/studies/small/results", "/studies/small/analyses"):
        page = owner.web.get(path).text
        assert "Results are hidden" in page and "Log-likelihood" not in page
    studies.move(sqlite, owner.actor, "small", "close")
    assert "Log-likelihood" in owner.web.get(address).text


def test_erasure_drops_stored_results_and_one_that_is_being_computed(db):
    owner = opened(db)
    bots.fill(db, "small", 2, "real", seed=1)
    for prior in ("diffuse", "carnap"):
        work_off(db)
        owner.api.post("/studies/small/analyses", json={"kind": "fit", "settings": {"prior": prior}})
    claim = claims.claim(db, automatic=False)
    outcome = compute(db, claim.id, silent)
    assert outcome.files
    privacy.erase(db, owner.actor, "small", a_run(db).reference)
    claims.finish(db, claim, outcome)
    with db.read() as connection:
        assert connection.scalar(select(func.count()).select_from(analysis_files)) == 0


def test_the_api_gives_an_upload_the_numbers_that_python_does(sqlite, table):
    api = opened(sqlite).api
    upload = api.post("/uploads", files={"table": ("c.csv", table.replace(b"choice", b"resp"))}).json()["id"]
    api.get(f"/uploads/{upload}/results")
    work_off(sqlite)
    assert "lacks choice" in api.get(f"/uploads/{upload}/results").json()["problem"]
    assert work_off(sqlite) == 0
    assert "resp" in api.get(f"/uploads/{upload}").json()["layout"]["headings"]

    api.put(f"/uploads/{upload}/columns", json={"columns": {"choice": "resp"}})
    address = f"/analyses/{api.get(f'/uploads/{upload}/results').json()['pending']['id']}"
    assert api.get(f"{address}/data").status_code == 409
    work_off(sqlite)
    assert api.get(f"{address}/data").content == candlelight.report(("c.csv", table)).numbers()
    bundle = zipfile.ZipFile(io.BytesIO(api.get(f"{address}/files/results.zip").content))
    assert set(api.get(f"{address}/files").json()) == {"results.zip", *bundle.namelist()}
    for name, media in (("weighting.pdf", "application/pdf"), ("weighting.svg", "image/svg+xml")):
        response = api.get(f"{address}/files/{name}")
        assert (response.content, response.headers["content-type"]) == (bundle.read(name), media)
    assert api.get(f"{address}/files/absent.csv").status_code == 404


def test_a_researcher_uploads_maps_reads_and_asks_for_more(sqlite, tmp_path, table, page):
    from axe_playwright_python.sync_playwright import Axe

    def accessible():
        found = Axe().run(page)
        assert not found.violations_count, found.generate_report()

    with Server(str(sqlite.url), tmp_path, worker=True) as server:
        Experimenter(server.url, sqlite).sign_in(page)
        page.set_default_timeout(120_000)
        complaints = []
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.goto(f"{server.url}/uploads")
        file = {
            "name": "mine.csv",
            "mimeType": "text/csv",
            "buffer": table.replace(b"participant", b"subject").replace(b"\n", b",disclosed\n"),
        }
        page.get_by_label("Your files").set_input_files(file)
        page.get_by_role("button", name="Upload").click()
        page.get_by_role("button", name="Next: the columns").click()
        page.get_by_label("Disclosed", exact=True).select_option("")  # its cells would be refused
        page.wait_for_selector("form[data-reshaping]", state="detached")
        page.get_by_role("button", name="Next: check").click()
        page.get_by_role("button", name="Yes, analyse").click()

        fit = candlelight.fit(candlelight.read_choices(("c.csv", table)))
        page.get_by_text("Open this chapter").click()
        assert f"{-fit.log_likelihood:.3f}" in page.locator("#table-estimates").inner_text()
        page.wait_for_load_state()
        assert page.locator("#figure-weighting img").evaluate("image => image.naturalWidth") > 0
        accessible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Estimates as LaTeX").click()
        assert download.value.path().read_text().startswith(r"\begin{table}")

        page.get_by_role("link", name="Further analyses").click()
        page.get_by_text("One fit", exact=True).click()
        page.locator("#fit-model").select_option("expected-value")
        accessible()
        page.get_by_role("button", name="Run this analysis").click()
        assert "Expected value" in page.locator("#table-fit").inner_text()
    assert not complaints


@pytest.mark.skipif(not hasattr(psutil.Process, "memory_maps"), reason="needs a list of loaded libraries")
def test_the_page_updates_by_itself_and_the_server_computes_nothing(server, page):
    db = open_database(server.database_url)
    owner = Experimenter(server.url, db)
    studies.open_source(db, owner.actor, STUDY, {})
    allow_haste(db, "small")
    owner.sign_in(page)
    page.goto(f"{server.url}/studies/small/results")
    page.get_by_text("Nobody has finished yet").wait_for()
    for finished in (1, 2):
        with ThreadPoolExecutor() as thread:  # Playwright's event loop occupies this one
            thread.submit(bots.fill, db, "small", 1, "real").result()
        results.headline(db, owner.actor, "small")
        if finished == 2:
            page.get_by_text("Out of date.", exact=True).wait_for()
        work_off(db)
        page.get_by_text(f"With {finished} participant").wait_for()
    db.close()
    libraries = " ".join(mapped.path for mapped in psutil.Process(server.process.pid).memory_maps())
    assert "pydantic_core" in libraries
    assert [name for name in ("polars", "scipy/", "vl_convert") if name in libraries] == []
