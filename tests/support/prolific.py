"""A stand-in for Prolific on loopback, which behaves as its API is documented to. Its people are made up."""

import json
import re
import secrets
import time
from collections import defaultdict
from decimal import Decimal
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

TOKEN, STUDY, ADDRESS = "Zq7-stand-in-token-4hX9", "5d" * 12, "203.0.113.77"
REWARD, LARGEST_PAGE = 250, 3


def with_fees(cents):
    return round(cents * 1.4)


@cache
def signing_key(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class StandIn:
    """Approvals and payments take effect only at `catch_up`.

    `trouble[call]` lists what happens to the next such calls: a status in place of the work, "lost" for work
    whose reply never comes, "dropped" for neither, or a pair of functions to run before and after the work.
    """

    def __init__(self):
        self.submissions, self.bulk_bonuses, self.pending, self.calls = {}, {}, [], []
        self.trouble, self.currency, self.keys = defaultdict(list), "GBP", ["first"]
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                stand_in._handle(self)

            do_POST = do_GET

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def recruit(self, status="ACTIVE", study=STUDY):
        """A new person takes a place. Returns the parameters of their link."""
        link = {"PROLIFIC_PID": secrets.token_hex(12), "STUDY_ID": study, "SESSION_ID": secrets.token_hex(12)}
        row = {"id": link["SESSION_ID"], "participant_id": link["PROLIFIC_PID"], "status": status}
        self.submissions[row["id"]] = row | {"bonus_payments": [], "ip": ADDRESS, "study": study}
        return link

    def of(self, link):
        return self.submissions[link["SESSION_ID"]]

    def signature(self, link, address, key="first", seconds=120, **changes):
        claims = {
            "iss": "https://www.prolific.com",
            "aud": address,
            "sub": link["SESSION_ID"],
            "prolific": link,
        }
        claims["exp"] = int(time.time()) + seconds
        private = jwt.PyJWK.from_json(jwt.algorithms.RSAAlgorithm.to_jwk(signing_key(key)))
        return jwt.encode(claims | changes, private, "RS256", {"kid": key})

    def catch_up(self, most=None):
        for effect in self.pending[:most]:
            effect()
        self.pending.clear()

    def _handle(self, request):
        address = urlsplit(request.path)
        body = json.loads(request.rfile.read(int(request.headers.get("Content-Length", 0))) or "{}")
        call, found = next(
            (
                (name, found)
                for name, route in _ROUTES.items()
                if (found := re.fullmatch(route, f"{request.command} {address.path}"))
            ),
            (None, None),
        )
        self.calls.append(call)
        trouble = self.trouble[call].pop(0) if self.trouble[call] else None
        before, after = trouble if isinstance(trouble, tuple) else (None, None)
        if trouble == "dropped" or (before and before() == "dropped"):
            return
        if call != "keys" and request.headers.get("Authorization") != f"Token {TOKEN}":
            status, reply = 401, {"error": {"detail": "Invalid token"}}
        elif isinstance(trouble, int) or call is None:
            status, reply = (
                trouble or 404,
                {"error": {"detail": "Insufficient funds" if trouble == 400 else "No"}},
            )
        else:
            status, reply = getattr(self, f"_{call}")(
                *found.groups(), **dict(parse_qsl(address.query)), **body
            )
        if trouble == "lost" or (after and after() == "lost"):
            return
        request.send_response(status)
        request.send_header("Retry-After", "0")
        request.send_header("Content-Length", str(len(content := json.dumps(reply).encode())))
        request.end_headers()
        request.wfile.write(content)

    def _keys(self):
        public = jwt.algorithms.RSAAlgorithm.to_jwk
        return 200, {
            "keys": [public(signing_key(k).public_key(), as_dict=True) | {"kid": k} for k in self.keys]
        }

    def _in(self, study):
        return [row for row in self.submissions.values() if row["study"] == study]

    def _study(self, study):
        if study != STUDY and not self._in(study):
            return 404, {}
        return 200, {"id": study, "name": "Choices", "reward": REWARD, "currency_code": self.currency}

    def _list(self, study, limit, offset):
        rows, start = self._in(study), int(offset)
        end = start + min(int(limit), LARGEST_PAGE)
        following = f"{self.url}/api/v1/studies/{study}/submissions/?limit={limit}&offset={end}"
        links = {"next": {"href": following if end < len(rows) else None}}
        return 200, {"results": rows[start:end], "meta": {"count": len(rows)}, "_links": links}

    def _cost(self, reward, total_available_places):
        return 200, {"total_cost": float(with_fees(reward * total_available_places))}

    def _approve(self, submission_ids):
        self.pending += [
            lambda id=id: self.submissions[id].update(status="APPROVED") for id in submission_ids
        ]
        return 200, "The request to bulk approve has been made successfully."

    def _set_up(self, study_id, csv_bonuses):
        people = {row["participant_id"]: row for row in self._in(study_id)}
        lines = [line.split(",") for line in csv_bonuses.splitlines()]
        if len(lines) > 200 or (strangers := [person for person, _ in lines if person not in people]):
            return 400, {"error": {"detail": f"Not in this study: {len(lines) > 200 or strangers}"}}
        bonuses = [(people[person], int(Decimal(amount) * 100)) for person, amount in lines]
        self.bulk_bonuses[id := secrets.token_hex(12)] = bonuses
        amount = sum(cents for _, cents in bonuses)
        return 201, {"id": id, "amount": float(amount), "total_amount": float(with_fees(amount))}

    def _pay(self, id):
        self.pending += [
            lambda row=row, n=n: row["bonus_payments"].append(n) for row, n in self.bulk_bonuses[id]
        ]
        return 202, "Payment accepted"


_ROUTES = {
    "keys": r"GET /\.well-known/study/jwks\.json",
    "study": r"GET /api/v1/studies/(\w+)/",
    "list": r"GET /api/v1/studies/(\w+)/submissions/",
    "cost": r"POST /api/v1/study-cost-calculator/",
    "approve": r"POST /api/v1/submissions/bulk-approve/",
    "set_up": r"POST /api/v1/submissions/bonus-payments/",
    "pay": r"POST /api/v1/bulk-bonus-payments/(\w+)/pay/",
}
