"""A configuration folder, and the YAML editor on it."""

import pytest

from codex_bridge.home.access import HomeRefusalError
from codex_bridge.home.files.files import Files
from codex_bridge.home.files.plan import Request
from codex_bridge.home.redaction import Redactor
from codex_bridge.home.screen import Screen

FORMS = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "unterminated": lambda text: text.rstrip("\n"),
    "all": lambda text: "\ufeff" + text.rstrip("\n").replace("\n", "\r\n"),
}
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

    def plan_all(self, requests, kind="automation"):
        """Return each edit, or the code of its refusal."""
        asked = [Request(kind, text, f"fresh_id_{n}", ref) for n, (ref, text) in enumerate(requests, self.count + 1)]
        self.count += len(asked)
        answers = self.files.answers(SCREEN, self.files.draft(SCREEN, asked))
        return [answer.get("edit") or answer["refused"]["code"] for answer in answers]

    def states(self, edits, expected="before"):
        return self.files.states([edit["sealed"] for edit in edits], expected)

    def write(self, edit, to="after"):
        return self.write_all([edit], to)[0]

    def write_all(self, edits, to="after"):
        self.files.write([(edit["sealed"], to) for edit in edits])
        assert self.states(edits) == [to] * len(edits)
        return edits


def generated(rng, kind, inline):
    margin = " " * rng.choice([2, 4] if inline and kind == "script" else [0, 2])
    text = rng.choice(["", "# Über\n", "---\n", "---\n# 🌙\n\n"])
    count = rng.randrange(5)
    empty = "" if count else rng.choice(["", "{}" if kind == "script" else "[]"])
    text += f"sun:\n{kind}: {empty}".rstrip() + "\n" if inline else f"{empty}\n" if empty else ""
    for number in range(count):
        text += rng.choice(["", "", "\n", f"{margin}# about {number}\n", "\n# - old: 1\n\n"])
        lines = [f"alias: Küche {number}", *([f"id: '{number}'"] if kind != "script" and rng.random() < 0.5 else [])]
        for extra in rng.sample(
            [
                "description: >\n  - 🌙 text\n\n  # not a comment",
                f"variables: &v{number}\n  a: [1,\n    2]\ntrace: *v{number}",
                "message: !secret greeting  # tag",
                'password: "hunter2"',
                "actions:\n- delay: 1\n# - delay: 2",
                "icon:",
            ],
            rng.randrange(4),
        ):
            lines += extra.split("\n")
        head = f"s{number}:\n{margin}  " if kind == "script" else rng.choice(["- ", "- ", f"- # why\n{margin}  "])
        text += margin + head + f"\n{margin}  ".join(lines) + "\n"
    return text + rng.choice(["", "\n", "# end\n", *(["http:\n  api_password: x\n"] if inline else [])])


def refusal(action, *args):
    with pytest.raises(HomeRefusalError) as caught:
        action(*args)
    return caught.value.code


def planned(files, screen, request):
    (answer,) = files.answers(screen, files.draft(screen, [request]))
    if "refused" in answer:
        raise HomeRefusalError(**answer["refused"])
    return answer["edit"]
