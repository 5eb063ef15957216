"""Exports, payment files and personal data as responses."""

from fastapi import Response
from fastapi.responses import StreamingResponse

from candlelight.services.batches import Contents
from candlelight.services.exports import Download
from candlelight.services.privacy import PersonalData
from candlelight.web.saving import attachment

EXPORT_TYPES = {
    "zip": "application/zip",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def export_file(download: Download) -> Response:
    """The length is declared, so that a client notices a download that was cut off."""
    headers = attachment(download.name) | {"Content-Length": str(download.size)}
    media_type = EXPORT_TYPES.get(download.name.rpartition(".")[2], "application/octet-stream")
    return StreamingResponse(download.chunks(), headers=headers, media_type=media_type)


def batch_file(slug: str, batch: Contents) -> Response:
    return Response(
        batch.as_file(), headers=attachment(f"{slug}-batch-{batch.id}.csv"), media_type="text/csv"
    )


def personal_file(data: PersonalData) -> Response:
    headers = attachment(f"{data.study}-{data.participant.reference}.json")
    return Response(data.model_dump_json(indent=2), headers=headers, media_type="application/json")
