"""Puts a finished export where it was asked for. Until then it lies in a hidden folder beside that place."""

import zipfile
from pathlib import Path

from candlelight.core.errors import Conflict
from candlelight.files.manifest import MANIFEST, Manifest

_PACKED = (".parquet", ".png", ".pdf", ".xlsx")


def as_file(made: Path, manifest: Manifest, out: Path) -> None:
    """A zip of the folder `made`, or else its only file."""
    if out.suffix.lower() != ".zip":
        (only,) = manifest.files
        (made / only).replace(out)
        return
    packed = made.with_suffix(".zip")
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as archive:
        for name in (*manifest.files, MANIFEST):
            archive.write(made / name, name, zipfile.ZIP_STORED if name.endswith(_PACKED) else None)
    packed.replace(out)


def as_folder(made: Path, manifest: Manifest, out: Path) -> None:
    """Replaces an earlier export there entirely, so that no stale table stays. Other files are left alone."""
    if not out.exists():
        made.rename(out)
        return
    earlier = Manifest.read(out) if (out / MANIFEST).exists() else None
    if earlier and (earlier.study, earlier.format) != (manifest.study, manifest.format):
        raise Conflict(f"{out} holds the {earlier.format} export of {earlier.study}. Choose another folder.")
    altered = earlier.altered(out) if earlier else []
    replaceable = [name for name in (earlier.files if earlier else ()) if name not in altered]
    if foreign := [name for name in manifest.files if name not in replaceable and (out / name).exists()]:
        raise Conflict(f"{out / foreign[0]} is your own, or was edited. Move it, or choose another folder.")
    for name in (MANIFEST, *replaceable):
        (out / name).unlink(missing_ok=True)
    for name in (*manifest.files, MANIFEST):
        (out / name).parent.mkdir(exist_ok=True)
        (made / name).replace(out / name)
