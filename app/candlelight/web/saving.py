"""A small file for the browser to save."""

from urllib.parse import quote

from fastapi import Response


def download(name: str, content: bytes) -> Response:
    """Never shown in place, where a user's SVG or HTML could run scripts."""
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(
        content, media_type="application/octet-stream", headers={"Content-Disposition": disposition}
    )
