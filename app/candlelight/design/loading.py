"""From a study file and the files beside it to a `Design`."""

import base64
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PureWindowsPath
from statistics import geometric_mean
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from candlelight.core.assets import TEMPLATES
from candlelight.core.errors import InvalidInput
from candlelight.core.prospects import Problem
from candlelight.design.consistency import bonus_objections, objections, string_objections
from candlelight.design.document import Place, StudyFileError, YamlDocument
from candlelight.design.explanation import explain
from candlelight.design.generator import Generator
from candlelight.design.settings import StudyFile
from candlelight.design.strings import standard_strings
from candlelight.design.study import Design
from candlelight.files.recipes.loading import names_given
from candlelight.files.recipes.model import parse_recipe
from candlelight.files.sources.names import is_recipe
from candlelight.files.sources.yaml_document import MAX_BYTES, yaml_text
from candlelight.simulation.people import People
from candlelight.tasks.base import Json
from candlelight.tasks.task import Objection, used_problem_sets
from candlelight.tasks.valuation.block import sets_of_single_options
from candlelight.tasks.wording import image_names

MAX_FILE_BYTES = 5_000_000
MAX_IMAGE_BYTES = 500_000  # it is sent with every step that shows it
MAX_FILE_USES = 40
FIRST_TEMPLATE = "gap-paid"
IMAGE_TYPES = {
    ".png": "png",
    ".jpg": "jpeg",
    ".jpeg": "jpeg",
    ".gif": "gif",
    ".webp": "webp",
    ".svg": "svg+xml",
}


def templates() -> dict[str, str]:
    paths = sorted(
        (TEMPLATES / "studies").glob("*.yaml"), key=lambda path: (path.stem != FIRST_TEMPLATE, path.stem)
    )
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def referenced_files(source: str) -> list[str]:
    """The spreadsheets and pictures that a study file needs from beside it."""
    names = (name for _, name in _references(YamlDocument(source).data, ()))
    return sorted({name for name in names if _is_beside(name)})


def read_source(path: Path) -> str:
    with path.open("rb") as file:
        return yaml_text(path.name, file.read(MAX_BYTES + 1))


def files_beside(path: Path, source: str) -> dict[str, bytes]:
    """The files that `source` names, where they exist, cut off just past the size limit."""
    files: dict[str, bytes] = {}
    names = referenced_files(source)
    for name in names:
        if name not in files and (beside := path.parent / name).is_file():
            with beside.open("rb") as file:
                files[name] = file.read(MAX_FILE_BYTES + 1)
            if is_recipe(name):  # its own files join the list
                recipe = parse_recipe(name, yaml_text(name, files[name]))
                present = dict.fromkeys((each.name for each in path.parent.iterdir()), b"")
                for entry in recipe.entries("problems"):
                    names += names_given(entry.file, present)
    return files


def load_file(path: str | Path) -> Design:
    source = read_source(Path(path))
    return load(source, files_beside(Path(path), source))


def load(source: str, files: Mapping[str, bytes] | None = None, *, stored: bool = False) -> Design:
    """Raises `StudyFileError` with the mistakes of the first stage that finds any.

    A `stored` draft may have a bonus with nothing to play out, and must load so that this can be mended.
    """
    document, files = YamlDocument(source), files or {}

    def check(found: Iterable[Objection]) -> None:
        if mistakes := [document.mistake(place, message) for place, message in found]:
            raise StudyFileError(mistakes)

    _name_blocks(document.data.get("blocks"))
    try:
        study = StudyFile.model_validate(document.data)
    except ValidationError as error:
        raise StudyFileError([document.mistake(*explain(each)) for each in _causes(error)]) from None
    strings, references = standard_strings(study.locale), list(_references(document.data, ()))
    check(
        [
            *string_objections(study.strings, strings),
            *_file_objections(references, files),
            *_missing_options(study),
        ]
    )
    problems = {}
    for name, problem_set in study.problems.items():
        try:
            problems[name] = problem_set.resolve(name, files)
        except InvalidInput as error:
            check([(("problems", name, "file" if problem_set.file else "list"), str(error))])
    try:
        people = study.people.completed()
    except InvalidInput as error:
        check([(("people",), str(error))])
    limit = study.time_limit_minutes or math.ceil(2 + 2 * study.minutes + 2 * math.sqrt(study.minutes))
    resolved = {
        "problems": problems,
        "blocks": [block.as_frozen() for block in study.blocks],
        "strings": strings | study.strings,
        "images": {name: _inline(name, files[name]) for place, name in references if place[-1] != "file"},
        "time_limit_minutes": limit,
        "people": _people(study, people, problems, document.data.get("people", {})),
    }
    design = Design.model_validate(dict(study) | resolved)
    check(objections(design))
    if not stored:
        check(bonus_objections(design))
    return design


def _missing_options(study: StudyFile) -> Iterator[Objection]:
    single = sets_of_single_options(study.blocks)
    for name, problem_set in study.problems.items():
        for index, problem in enumerate(() if name in single else problem_set.listed or ()):
            if problem.b is None:
                place = "problems", name, "list", index, "b"
                yield place, "this problem needs 'b', unless only blocks of valuations use its set."


def _people(study: StudyFile, people: People, problems: Mapping[str, list[Problem]], given: Json) -> People:
    """Sigma is per unit of outcome, and its default suits the generator's default amounts."""
    used = used_problem_sets(study.blocks)
    stakes = _typical_amount(problem for name in used for problem in problems.get(name, ()))
    modes = [mode for mode in ("description", "experience") if "sigma" not in given.get(mode, {})]
    return people.at_stakes(stakes / _typical_amount(Generator().problems()), modes) if stakes else people


def _typical_amount(problems: Iterable[Problem]) -> float:
    amounts = [abs(x) for problem in problems for option in problem.options for x in option.outcomes if x]
    return max(geometric_mean(amounts), 1e-12) if amounts else 0


def _causes(error: ValidationError) -> list[ErrorDetails]:
    """A misspelt setting is one mistake, not an unknown setting and a missing one."""
    errors = error.errors()
    misspelt = {each["loc"][:-1] for each in errors if each["type"] == "extra_forbidden"}
    return [each for each in errors if each["type"] != "missing" or each["loc"][:-1] not in misspelt][:100]


def block_names(blocks: Iterable[Json]) -> list[str]:
    """Each block's name: its own, or else its type, numbered if that repeats."""
    seen: Counter[str] = Counter()
    names = []
    for block in blocks:
        if (name := block.get("name")) is None:
            seen[kind := block["type"]] += 1
            name = kind if seen[kind] == 1 else f"{kind}-{seen[kind]}"
        names.append(name)
    return names


def _name_blocks(blocks: Any) -> None:
    if isinstance(blocks, list):
        typed = [each for each in blocks if isinstance(each, dict) and isinstance(each.get("type"), str)]
        for block, name in zip(typed, block_names(typed), strict=True):
            block["name"] = name


def _references(value: Any, place: Place) -> Iterator[tuple[Place, str]]:
    if isinstance(value, str):
        names = (value.strip(),) if place[-1] in ("file", "image") else image_names(value)
        yield from ((place, name) for name in names)
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _references(item, (*place, key))


def _is_beside(name: str) -> bool:
    return PureWindowsPath(name).name == name and 0 < len(name.encode()) < 200  # knows both kinds of slash


def _file_objections(references: list[tuple[Place, str]], files: Mapping[str, bytes]) -> Iterator[Objection]:
    for number, (place, name) in enumerate(references, 1):
        is_image = place[-1] != "file"
        limit = MAX_IMAGE_BYTES if is_image else MAX_FILE_BYTES
        if not _is_beside(name):
            yield (
                place,
                f"'{name[:80]}' must be the plain name of a file beside the study file, not an address.",
            )
        elif name not in files:
            yield place, f"the file '{name}' is missing. Put it beside the study file, or upload it."
        elif is_image and Path(name).suffix.lower() not in IMAGE_TYPES:
            yield place, f"'{name}' must be a picture: {', '.join(IMAGE_TYPES)}."
        elif len(files[name]) > limit:
            yield place, f"'{name}' is over the limit of {limit // 1000:,} KB."
        elif number > MAX_FILE_USES:
            yield place, f"a study can use files in at most {MAX_FILE_USES} places."


def _inline(name: str, content: bytes) -> str:
    return f"data:image/{IMAGE_TYPES[Path(name).suffix.lower()]};base64,{base64.b64encode(content).decode()}"
