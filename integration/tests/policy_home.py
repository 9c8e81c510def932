"""A configuration folder, and the policy's word on a change to it."""

import pytest

from codex_bridge.home.access import HomeOptions, HomeRefusalError, Level
from codex_bridge.home.hiding.scope import NOTHING
from codex_bridge.home.policy import judge
from codex_bridge.home.redaction import Redactor
from codex_bridge.home.screen import Screen

MAIN = "configuration.yaml"
PACKAGES = "homeassistant:\n  packages: !include_dir_named packages\n"
PACKAGE = "packages/new.yaml"


class Home:
    def __init__(self, root, files=None, *, dial_out=False, hiding=NOTHING):
        self.root, self.files = root, {}
        self.options = HomeOptions(Level.CHANGE, None, (), dial_out)
        self.screen = Screen(Redactor(["known-value"]), hiding.ids, hiding)
        self.put({MAIN: PACKAGES, "secrets.yaml": "key: known-value\n", **(files or {})})

    def put(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text.encode())
        self.files |= files

    def judge(self, overlay):
        """A text alone is a new package."""
        return judge(self.root, {PACKAGE: overlay} if isinstance(overlay, str) else overlay, self.options, self.screen)

    def refusal(self, overlay):
        with pytest.raises(HomeRefusalError) as caught:
            self.judge(overlay)
        return caught.value

    def code(self, overlay):
        return self.refusal(overlay).code

    def edited(self, name, old, new):
        assert old in self.files[name]
        return {name: self.files[name].replace(old, new)}

    def extended(self, text, name=MAIN):
        return {name: self.files[name] + text}
