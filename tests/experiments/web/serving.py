"""`durbar serve` in a process of its own, as a user starts it."""

import base64
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import httpx

DURBAR = Path(sys.executable).with_name("durbar")


class Refused(Exception):
    pass


class Server:
    def __init__(self, folder, *options, **environment):
        self.folder, self.options, self.environment = folder, options, environment
        self.client = httpx.Client(trust_env=False, timeout=300)
        self.start()

    def start(self):
        command = [DURBAR, "serve", self.folder, "--no-browser", "--port", "0", *self.options]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, cwd=self.folder, env=os.environ | self.environment
        )
        self.address = next(line for line in self.process.stdout if line.startswith("http://")).strip()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.communicate(timeout=60)

    def call(self, name, /, **asked):
        answer = json.loads(self.client.post(f"{self.address}call/{name}", json=asked).text.splitlines()[-1])
        if "error" in answer:
            raise Refused(answer["error"])
        return answer["result"]

    def at(self, view, name, /, **asked):
        """A call about the table as it is in `view`."""
        return self.call(name, table=view["table"], version=view["version"], **asked)

    def new_game(self, game, agents, seed=1, **more):
        return self.call("view", table=self.call("new_game", game=game, agents=agents, seed=seed, **more))

    def open_file(self, name, data):
        return self.call("view", table=self.call("open_file", **upload(name, data)))

    def move(self, view, label=None):
        """That move, or else the first."""
        position = view["position"]
        action = next(move["action"] for move in position["moves"] if label in (None, move["label"]))
        return self.at(view, "move", at=position["at"], action=action)

    def advance(self, view):
        while view["waits_for"] == "bot":
            view = self.at(view, "advance")
        return view


def upload(name, data):
    return {"name": name, "data": base64.b64encode(data.encode() if isinstance(data, str) else data).decode()}
