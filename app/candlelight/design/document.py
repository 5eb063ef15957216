"""A study file's YAML as plain data, with the line of every setting."""

import pickle
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from candlelight.files.sources import yaml_document
from candlelight.files.sources.yaml_document import MAX_CHARACTERS, Mistake, Place, compose, place_name

__all__ = ["MAX_CHARACTERS", "Mistake", "Place", "StudyFileError", "YamlDocument", "compose", "place_name"]

StudyFileError = yaml_document.YamlError


@dataclass(frozen=True)
class SettingMistake(Mistake):
    setting: Place  # even where the file lacks it


class _StudyYaml(yaml_document.PlainYaml):
    not_a_mapping = "a study file is a list of 'setting: value' lines. Start from a template."


@lru_cache(maxsize=4)
def _parsed(source: str) -> tuple[_StudyYaml, bytes]:
    """One edit in the builder reads the same text many times. Unpickling is the quickest way to a copy."""
    document = _StudyYaml(source)
    return document, pickle.dumps(document.data)


class YamlDocument:
    """Its `data` are the caller's own to change."""

    def __init__(self, source: str) -> None:
        self._document, data = _parsed(source)
        self.data: dict[str, Any] = pickle.loads(data)

    def mistake(self, place: Place, message: str) -> SettingMistake:
        found = self._document.mistake(place, message)
        return SettingMistake(found.line, found.place, message, place)
