"""Prolific's signed links, which show that the ids in a link are not made up.

Prolific's signature lasts only minutes, and reading a consent form can take longer. So it is checked when the
page loads, and exchanged for a proof of our own that lasts.
"""

import hmac
import time
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from candlelight.core.errors import Unavailable
from candlelight.core.settings import read_settings
from candlelight.server.platforms.channels import PROOF, SIGNATURE, RecruiterIdentity, identity_in

ISSUER = "https://www.prolific.com"
_CLOCK_DRIFT_SECONDS = 60
_KEEP_KEYS_SECONDS, _ASK_AGAIN_SECONDS = 3600, 10


def proof(secret: str, identity: RecruiterIdentity) -> str:
    """What a link carries once its ids have been verified. `secret` is the study's."""
    return hmac.new(secret.encode(), repr(list(vars(identity).values())).encode(), "sha256").hexdigest()


def is_proven(secret: str, identity: RecruiterIdentity, query: Mapping[str, str]) -> bool:
    """Whether the link's `query` carries the `proof` of `identity`."""
    return hmac.compare_digest(
        proof(secret, identity).encode(), query.get(PROOF, "").encode(errors="replace")
    )


def exchanged(secret: str, link: str, query: Mapping[str, str]) -> dict[str, str] | None:
    """`query` with a proof in place of Prolific's signature. None unless it signs these ids for `link`."""
    import jwt

    identity = identity_in(query, "prolific")
    try:
        claims = jwt.decode(
            query[SIGNATURE],
            _key(jwt.get_unverified_header(query[SIGNATURE]).get("kid")),
            algorithms=["RS256"],
            issuer=ISSUER,
            leeway=_CLOCK_DRIFT_SECONDS,
            options={"require": ["exp", "aud", "sub", "prolific"], "verify_aud": False},
        )
    except (jwt.PyJWTError, KeyError):
        return None
    # The audience is the address as it was pasted into Prolific, with its parameters.
    for_this_study = str(claims["aud"]).partition("?")[0].rstrip("/") == link
    signed = identity_in({name: str(value) for name, value in claims["prolific"].items()}, "prolific")
    if not (identity and for_this_study and signed == identity and claims["sub"] == identity.submission):
        return None
    return {name: value for name, value in query.items() if name != SIGNATURE} | {
        PROOF: proof(secret, identity)
    }


def _key(name: object) -> Any:
    """A key that is not known may be new, but no link can make us ask Prolific more often than this."""
    address = read_settings().prolific_url
    for seconds in (_KEEP_KEYS_SECONDS, _ASK_AGAIN_SECONDS):
        if key := _published_keys(address, seconds, time.time() // seconds).get(name):
            return key
    raise KeyError(name)


@lru_cache(maxsize=2)
def _published_keys(address: str, seconds: int, period: float) -> dict[object, Any]:
    import httpx
    import jwt

    try:
        reply = httpx.get(f"{address}/.well-known/study/jwks.json", timeout=5).raise_for_status()
        return {key.key_id: key for key in jwt.PyJWKSet.from_json(reply.text).keys}
    except (httpx.HTTPError, ValueError, jwt.PyJWTError):
        raise Unavailable("Your link cannot be checked just now. Please reload this page.") from None
