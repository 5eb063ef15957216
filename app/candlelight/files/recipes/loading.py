"""A recipe together with the only files that it may read."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PureWindowsPath

from candlelight.core.conditions import natural
from candlelight.core.errors import InvalidInput
from candlelight.core.wording import listing
from candlelight.files.recipes.model import Recipe, parse_recipe
from candlelight.files.sources.names import NamedSource, is_named, is_recipe
from candlelight.files.sources.yaml_document import MAX_BYTES, yaml_text


def names_given(pattern: str, given: Mapping[str, object] | list[str]) -> list[str]:
    """Those of the files that a recipe's `file` means. A browser sends no folders, so they do not count."""
    name = PureWindowsPath(pattern).name  # it knows both kinds of slash
    return [name] if name in given else sorted((own for own in given if is_named(own, name)), key=natural)


@dataclass(frozen=True)
class RecipeSource(NamedSource):
    """`files` is the folder that paths start from; or else every file that may be read, by name."""

    recipe: Recipe
    files: Path | Mapping[str, bytes]

    def __post_init__(self) -> None:
        if not isinstance(self.files, Path):
            paths = {PureWindowsPath(entry.file) for _, _, entry in self.recipe.each()}
            names = [path.name.casefold() for path in paths]
            if twice := [name for name in names if names.count(name) > 1]:
                raise InvalidInput(
                    f"{self.name} names files called {twice[0]} in several folders. Give each its own name."
                )

    def named(self, pattern: str) -> list[Path | tuple[str, bytes]]:
        """The files that a recipe's `file` means, in which `*` stands for any text."""
        found: list[Path | tuple[str, bytes]]
        if isinstance(self.files, Path):
            path = self.files / Path(pattern.replace("\\", "/").replace("\0", "")).expanduser()
            if "*" not in path.name:
                return [path]
            beside = sorted(path.parent.glob("*"), key=lambda own: natural(own.name))
            tables = (own for own in beside if not (own.name.startswith((".", "~$")) or is_recipe(own.name)))
            found, known = [own for own in tables if own.is_file() and is_named(own.name, path.name)], ""
        else:
            found = [(name, self.files[name]) for name in names_given(pattern, self.files)]
            known = (
                f" The files that came with it are {listing(list(self.files)[:20])}." if self.files else ""
            )
        if not found:
            raise InvalidInput(f"{self.name} names {pattern[:200]}, and there is no such file.{known}")
        return found


def among(name: str, files: Mapping[str, bytes]) -> RecipeSource | tuple[str, bytes]:
    """The file `name` as a source. If it is a recipe, it may read the other `files`."""
    if not is_recipe(name):
        return name, files[name]
    return RecipeSource(name, parse_recipe(name, yaml_text(name, files[name])), files)


def read_with(name: str, files: Mapping[str, bytes]) -> list[str]:
    """`name` and, if it is a recipe, those of the other `files` that it names."""
    source = among(name, files)
    entries = source.recipe.each() if isinstance(source, RecipeSource) else ()
    return [name, *(own for _, _, entry in entries for own in names_given(entry.file, files))]


def load_recipe(source: RecipeSource | tuple[str, bytes] | str | PathLike[str]) -> RecipeSource:
    """A recipe that is not on disk can read nothing that is."""
    if isinstance(source, RecipeSource):
        return source
    if isinstance(source, tuple):
        return RecipeSource(source[0], parse_recipe(source[0], yaml_text(*source)), {})
    path = Path(source).expanduser()
    try:
        with path.open("rb") as file:
            text = yaml_text(path.name, file.read(MAX_BYTES + 1))
    except OSError as error:
        raise InvalidInput(f"{path} cannot be opened: {error.strerror}.") from error
    return RecipeSource(path.name, parse_recipe(path.name, text), path.parent)
