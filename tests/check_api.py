"""Uses every route and topic over TLS, holds what comes against the server's own schemas, and prints what it found.

python3 tests/check_api.py HOST:PORT CERTIFICATE OPERATORS_TOKEN
"""

import json
import ssl
import sys
from urllib.request import Request, urlopen

from jsonschema import Draft202012Validator
from openapi_spec_validator import validate
from websockets.sync.client import connect

host, certificate, operator = sys.argv[1:]
tls = ssl.create_default_context(cafile=certificate)


def call(path, body=None):
    request = Request(
        f"https://{host}{path}",
        body and json.dumps(body).encode(),
        {"Authorization": f"Bearer {operator}"},
    )
    return json.load(urlopen(request, context=tls))


def faults(document, schema, value):
    validator = Draft202012Validator(document).evolve(schema=schema)
    return [error.message[:300] for error in validator.iter_errors(value)]


def converse(socket, ship):
    """Every kind of message, and the journey that it begins."""
    pilot, heard = call("/v1/tokens", {"role": "pilot", "subject": "ada"})["token"], []

    def say(message, is_last):
        socket.send(json.dumps(message))
        while True:
            heard.append(json.loads(socket.recv(timeout=60)))
            if is_last(heard[-1]):
                return heard[-1]

    say(
        {"type": "hello", "token": pilot, "client": "checker"},
        lambda it: it["type"] == "welcome",
    )
    say({"type": "refresh", "token": pilot}, lambda it: it["type"] == "refreshed")
    say(
        {"type": "query", "id": 9, "query": {"type": "status"}},
        lambda it: it["type"] == "answer",
    )
    say(
        {"type": "query", "id": 9, "query": {"type": "players"}},
        lambda it: it["type"] == "error",
    )
    for number, kind in enumerate(["galaxy", "account", "events"]):
        say(
            {"type": "subscribe", "id": number, "topic": {"type": kind}},
            lambda it, number=number: it.get("id") == number,
        )
    say(
        {"type": "subscribe", "id": 3, "topic": {"type": "surroundings", "ship": ship}},
        lambda it: it.get("id") == 3,
    )
    say(
        {"type": "subscribe", "id": 4, "topic": {"type": "ship", "ship": ship}},
        lambda it: '"power"' in json.dumps(it),
    )
    travel = {
        "type": "command",
        "sequence": 1,
        "command": {"type": "travel", "ship": ship, "to": "D"},
    }
    return heard, say(travel, lambda it: it["type"] == "result")["id"]


def main():
    api, messages = call("/openapi.json"), call("/schema.json")
    validate(api)
    Draft202012Validator.check_schema(messages)
    with connect(f"wss://{host}/v1/socket", ssl=tls) as socket:
        heard, journey = converse(socket, call("/v1/players/ada")["ships"][0]["ship"])
    from_server = {"$ref": "#/$defs/ServerMessage"}
    found = [
        fault for message in heard for fault in faults(messages, from_server, message)
    ]

    bodies = {
        "/v1/commands": {
            "client": "checker",
            "sequence": 1,
            "command": {"type": "noop"},
        },
        "/v1/tokens": {"role": "observer", "subject": "eye"},
        "/v1/revocations": {"role": "observer", "subject": "gone"},
        "/v1/clock": {"type": "speed", "factor": 1},
    }
    routes = {
        path: next(iter(it.values()))
        for path, it in api["paths"].items()
        if path != "/v1/socket"
    }
    for path, operation in routes.items():
        filled = path.format(
            zone="A", journey=journey, player="ada", entity="e", client="c", service="s"
        )
        answer = call(
            filled + ("?faction=Azure" if path == "/v1/jobs" else ""), bodies.get(path)
        )
        found += faults(
            api,
            operation["responses"]["200"]["content"]["application/json"]["schema"],
            answer,
        )
        if path in bodies:
            found += faults(
                api,
                operation["requestBody"]["content"]["application/json"]["schema"],
                bodies[path],
            )

    wrong = [
        {**heard[0], "tick_rate": "fast"},
        {
            "type": "view",
            "id": 1,
            "tick": 1,
            "dilation": 1,
            "applied": 0,
            "changed": [{}],
        },
    ]
    planted = sum(bool(faults(messages, from_server, it)) for it in wrong)
    print(
        json.dumps(
            {
                "faults": found,
                "planted": planted,
                "routes": len(routes),
                "types": sorted({it["type"] for it in heard}),
            }
        )
    )


main()
