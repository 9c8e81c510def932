"""A configuration folder, and the YAML editor on it."""

import pytest

from codex_bridge.home.access import HomeRefusalError
from codex_bridge.home.files.files import Files
from codex_bridge.home.files.plan import Request
from codex_bridge.home.redaction import Redactor
from codex_bridge.home.screen import Screen

SCREEN = Screen(Redactor(["known-value"]), frozenset())
NEW = "alias: Café 🌙\ntriggers: []\nactions: []\n"
USUAL = "automation: !include automations.yaml\n"


class Home:
    def __init__(self, root, files):
        self.root, self.count = root, 0
        for name, text in {"configuration.yaml": USUAL, **files}.items():
            self.put(name, text)
        self.files = Files(str(root), b"key")

    def put(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode())

    def get(self, name="automations.yaml"):
        return (self.root / name).read_bytes().decode()

    def items(self, kind="automation"):
        return self.files.page(SCREEN, kind)["items"]

    def plan(self, ref, text, kind="automation"):
        self.count += 1
        return planned(self.files, SCREEN, Request(kind, text, f"fresh_id_{self.count}", ref))

    def write(self, edit, to="after"):
        self.files.write([(edit["sealed"], to)])
        assert self.files.states([edit["sealed"]], to) == [to]
        return edit


def refusal(action, *args):
    with pytest.raises(HomeRefusalError) as caught:
        action(*args)
    return caught.value.code


def planned(files, screen, request):
    (answer,) = files.answers(screen, files.draft(screen, [request]))
    if "refused" in answer:
        raise HomeRefusalError(**answer["refused"])
    return answer["edit"]
