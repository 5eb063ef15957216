import json
import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML
from sqlalchemy import select
from typer.testing import CliRunner

from candlelight import design
from candlelight.cli import build
from candlelight.core.errors import InvalidInput
from candlelight.design.reference import reference
from candlelight.design.strings import standard_strings
from candlelight.server.actors import OPERATOR
from candlelight.server.db.migrate import open_database
from candlelight.server.participation import bots
from candlelight.server.runs.tables import runs
from candlelight.server.studies import service as studies
from candlelight.tasks.wording import PLACEHOLDER
from support.playing import play, stored, study

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "study-file.md").read_text(encoding="utf-8")
SOURCES = design.templates() | dict(enumerate(re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)))


def template(name):
    return design.load(design.templates()[name])


@pytest.mark.parametrize("name", SOURCES)
def test_templates_and_examples_fit_the_schema_and_survive_freezing(name):
    jsonschema.validate(YAML().load(SOURCES[name]), design.schema())
    loaded = design.load(SOURCES[name])
    frozen = design.Design.model_validate(stored(loaded.model_dump(mode="json")))
    for cell in loaded.cells():
        assert frozen.plan(cell, "seed") == loaded.plan(cell, "seed")
        assert play(frozen, cell, "seed").ending == "done"
    assert frozen.landing() == loaded.landing()


@pytest.mark.parametrize("name", design.templates())
def test_bots_complete_every_template_through_the_engine(name, tmp_path):
    with closing(open_database(f"sqlite:///{tmp_path}/study.db")) as db:
        slug = studies.open_source(db, OPERATOR, design.templates()[name], {}).slug
        cells = template(name).cells()
        # Yoked cells need someone to have finished first.
        waves = [bots.fill(db, slug, size, seed=1).counts for size in (1, 2 * len(cells) - 1)]
        assert sum(wave["finished"] for wave in waves) == 2 * len(cells)
        with db.read() as connection:
            assert set(connection.scalars(select(runs.c.cell))) == {cell.name for cell in cells}


def test_the_manuals_spreadsheet_is_read():
    sheet = re.search(r"```csv\n(.*?)```", PAGE, re.DOTALL)[1].encode()
    loaded = study(
        "problems: {s: {file: p.csv}}\nblocks: [{type: description, problems: s}]", {"p.csv": sheet}
    )
    assert [(p.name, p.a.pairs(), p.b.pairs()) for p in loaded.problems["s"]] == [
        ("sure thing", [(4, 0.8), (0, 0.2)], [(3, 1)]),
        ("long shots", [(32, 0.025), (0, 0.975)], [(3, 0.25), (0, 0.75)]),
    ]


def test_every_setting_is_documented():
    schema = design.schema()
    for name, node in {"top": schema, **schema["$defs"]}.items():
        undocumented = [key for key, value in node["properties"].items() if not value.get("description")]
        assert undocumented in ([], ["type"]), name
    saved = (DOCS / "study-settings.md").read_text(encoding="utf-8")
    assert saved == reference(), "run: candlelight study settings > docs/study-settings.md"
    saved = json.loads((DOCS / "study-file.schema.json").read_bytes())
    assert saved == schema, "run: candlelight study schema > docs/study-file.schema.json"
    assert all(f"`{name}`" in PAGE for name in design.templates())


def test_german_has_every_text_with_the_same_placeholders():
    english, german = standard_strings("en"), standard_strings("de-AT")
    assert english.keys() == german.keys()
    for key, text in english.items():
        assert set(PLACEHOLDER.findall(text)) == set(PLACEHOLDER.findall(german[key])), key
        assert text != german[key] or len(PLACEHOLDER.sub("", text)) < 15, key


def test_candlelight_follows_the_paper():
    candlelight = template("candlelight")
    assert {cell.name: cell.weight * 32 for cell in candlelight.cells()} == {
        "experimental/blue": 32,
        "experimental/purple": 32,
        "control/blue": 16,
        "control/purple": 16,
    }
    six = {"G", "B", "G|B", "G|~B", "B|G", "B|~G"}
    for cell in candlelight.cells():
        run = play(candlelight, cell, "seed")
        rounds = [[row["question"] for row in run.rows("judgments") if row["phase"] == n] for n in (1, 2)]
        assert set(rounds[1]) == six and rounds[0] != rounds[1]
        assert set(rounds[0]) == (set() if cell.arm == "control" else six)
        assert {f"{row['condition']}/{row['group']}" for row in run.rows("judgments")} == {cell.name}
        kinds = [sitting.step.kind for sitting in run.sittings]
        assert kinds[: kinds.index("viewing")].count("judgment") == len(rounds[0])
    assert Counter(card["label"] for card in dict(run.views)["deck"]["cards"]) == {
        "Blue card with a giraffe": 4,
        "Blue card with a hippo": 8,
        "Purple card with a giraffe": 14,
        "Purple card with a hippo": 24,
    }
    asked = candlelight.scenarios()["candlelight"].asked(candlelight.wording)
    assert asked["G|~B"].startswith("Suppose that the card is purple.") and "giraffe" in asked["G|~B"]
    assert asked["B|~G"].startswith("Suppose that the card shows a hippo.") and "blue" in asked["B|~G"]
    assert "not drawn at random" in candlelight.ending("done")["html"]
    assert "not drawn at random" not in json.dumps([candlelight.landing(), candlelight.ending("failed_quiz")])


def test_lottery_and_ultimatum_are_counterbalanced_in_both_arms():
    stories, met = template("lottery-ultimatum"), set()
    for cell in stories.cells():
        rows = play(stories, cell, "seed").rows("judgments")
        assert {row["question"] for row in rows} == {"G", "B", "G|B", "G|~B"}
        met.add((rows[0]["condition"], rows[0]["scenario"], rows[-1]["scenario"], len(rows), cell.weight))
    assert met == {
        (condition, *order, count, 0.5)
        for condition, count in (("experimental", 16), ("control", 8))
        for order in (("lottery", "ultimatum"), ("ultimatum", "lottery"))
    }
    assert [block.warrants_invariance() for block in stories.scenarios().values()] == [True, False]


def test_the_commands_make_a_file_that_checks(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(build(), ["study", *arguments], catch_exceptions=False).stdout

    path = tmp_path / "study.yaml"
    # UTF-16 is what a redirect in Windows PowerShell saves.
    path.write_text(run("new", "within-german") + run("strings", "de"), encoding="utf-16")
    checked = json.loads(run("check", str(path), "--json"))
    assert [cell["share"] for cell in checked["cells"]] == [0.5, 0.5]
    path.with_name("six.yaml").write_text(run("new", "classic"), encoding="utf-8")
    assert checked["warnings"] == [] and "Warning: " in run("check", str(path.with_name("six.yaml")))
    assert design.load_file(path) == template("within-german")
    with pytest.raises(InvalidInput, match="Did you mean 'gap'"):
        run("new", "gapp")


def test_a_recipe_of_problems_finds_its_files_by_a_pattern(tmp_path):
    for number in (1, 2):
        (tmp_path / f"part{number}.csv").write_text(
            f"problem,a_x1,a_p1,b_x1,b_p1\np{number},{number},1,3,1\n"
        )
    (tmp_path / "recipe.yaml").write_text('problems: [{file: "part*.csv"}]')
    source = design.templates()["gap"].replace("generate: {count: 48, seed: 1}", "file: recipe.yaml")
    (tmp_path / "study.yaml").write_text(source, encoding="utf-8")
    assert [problem.name for problem in design.load_file(tmp_path / "study.yaml").problems["main"]] == [
        "p1",
        "p2",
    ]
