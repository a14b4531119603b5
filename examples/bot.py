"""A bot that mines, sells its ore, and flies through a gate. It uses only the published API.

pip install websockets
python3 examples/bot.py 'THE LINK THAT orrery serve PRINTS'
"""

import json
import math
import secrets
import sys
from collections.abc import Callable
from typing import Any
from urllib.parse import quote
from urllib.request import Request, urlopen

from websockets.sync.client import ClientConnection, connect

Json = dict[str, Any]


class Backend:
    """What a game's own server would do, over HTTP with an operator's token."""

    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = url, token
        self.sequence = self.call("clients/bot-backend")["last_sequence"]

    def call(self, route: str, body: Json | None = None) -> Json:
        data = None if body is None else json.dumps(body).encode()
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
        }
        with urlopen(Request(f"{self.url}v1/{route}", data, headers)) as response:
            answer: Json = json.load(response)
            return answer

    def command(self, kind: str, **fields: Any) -> Json:
        self.sequence += 1
        command = {"type": kind, **fields}
        return self.call(
            "commands",
            {"client": "bot-backend", "sequence": self.sequence, "command": command},
        )

    def find_mine(self) -> Json:
        """A system with a station that buys ore, whose owner is at peace."""
        peaceful = {
            it["name"]
            for it in self.call("catalog")["factions"]
            if not it["at_war_with"]
        }
        for system in self.call("systems")["systems"]:
            if system["owner"] in peaceful:
                for stall in self.call(
                    f"systems/{quote(system['name'], safe='')}/market"
                )["stations"]:
                    if stall["kind"] == "mine":
                        return {**system, "mine": stall["station"]}
        raise SystemExit("there is no mine at peace")


class Pilot:
    """A player's client, over a WebSocket."""

    def __init__(self, socket: ClientConnection, token: str) -> None:
        self.socket = socket
        self.entities: dict[str, Json] = {}
        self.zone: str | None = None
        self.events: list[Json] = []
        self.send("hello", token=token, client="bot")
        self.sequence = self.until(lambda message: message["type"] == "welcome")[
            "last_sequence"
        ]

    def send(self, kind: str, **fields: Any) -> None:
        self.socket.send(json.dumps({"type": kind, **fields}))

    def until(self, is_wanted: Callable[[Json], object]) -> Json:
        while True:
            message: Json = json.loads(self.socket.recv(timeout=60))
            if message["type"] == "error":
                raise SystemExit(message["message"])
            self.events += message.get("events", [])
            if message["type"] == "view":
                self.see(message)
            if is_wanted(message):
                return message

    def see(self, view: Json) -> None:
        self.zone = view.get("zone")
        for gone in (
            list(self.entities) if view.get("snapshot") else view.get("removed", [])
        ):
            del self.entities[gone]
        for change in view.get("changed", []):
            self.entities.setdefault(change["id"], {}).update(change)

    def command(self, kind: str, **fields: Any) -> Json:
        self.sequence += 1
        self.send("command", sequence=self.sequence, command={"type": kind, **fields})
        return self.until(lambda message: message["type"] == "result")

    def order(self, kind: str, **fields: Any) -> None:
        """One that takes time: its result says that it has begun, and an event that it has ended."""
        self.events.clear()
        failure = self.command(kind, **fields).get("reason")
        if not failure:
            self.until(lambda _: any(it["kind"] == "order_ended" for it in self.events))
            failure = next(
                it["failure"] for it in self.events if it["kind"] == "order_ended"
            )
        if failure:
            raise SystemExit(f"{kind}: {failure}")

    def fly_through_gate(self, ship: str) -> None:
        start = self.zone
        gates = [
            it["motion"]
            for it in self.entities.values()
            if it["look"]["kind"] == "gate"
        ]
        while self.zone == start:
            x, y, speed_x, speed_y, heading = self.entities[ship]["motion"]
            gate = min(gates, key=lambda it: math.hypot(it[0] - x, it[1] - y))
            # Thrust along the difference between the velocity that it wants and the one that it has.
            course = math.atan2(gate[1] - y, gate[0] - x)
            push_x, push_y = (
                40 * math.cos(course) - speed_x,
                40 * math.sin(course) - speed_y,
            )
            forward = push_x * math.cos(heading) + push_y * math.sin(heading)
            left = push_y * math.cos(heading) - push_x * math.sin(heading)
            self.command(
                "act",
                ship=ship,
                action={"type": "move", "forward": forward / 20, "left": left / 20},
            )
            self.command(
                "act",
                ship=ship,
                action={
                    "type": "turn",
                    "rate": math.remainder(course - heading, math.tau) / 3,
                },
            )
        self.until(lambda _: self.zone)


def main(link: str) -> None:
    url, _, token = link.partition("#token=")
    backend, name = Backend(url, token), f"bot-{secrets.token_hex(3)}"
    home = backend.find_mine()
    backend.command("create_player", player=name, faction=home["owner"])
    ship = backend.command(
        "spawn_ship", player=name, zone=home["name"], design="miner"
    )["id"]

    with connect(f"{url.replace('http', 'ws', 1)}v1/socket") as socket:
        pilot = Pilot(
            socket, backend.call("tokens", {"role": "pilot", "subject": name})["token"]
        )
        pilot.send("subscribe", id=1, topic={"type": "surroundings", "ship": ship})
        pilot.send("subscribe", id=2, topic={"type": "events"})
        pilot.order("mine", ship=ship)
        pilot.order("dock", ship=ship, station=home["mine"])
        sales = [
            pilot.command("sell", ship=ship, good=good, units=1000)
            for good in ["ore", "ice"]
        ]
        print(
            f"{name} sold {sum(it.get('units', 0) for it in sales)} units in {home['name']}"
        )
        pilot.command("undock", ship=ship)
        pilot.until(lambda _: "motion" in pilot.entities[ship])
        pilot.fly_through_gate(ship)
        print(f"{name} flew through a gate to {pilot.zone}")


if __name__ == "__main__":
    main(sys.argv[1])
