"""The policy reads a configuration as Home Assistant does, however it is dressed, and a real one too."""

import json
import os
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest
from homeassistant.config import async_hass_config_yaml
from homeassistant.util.yaml import Secrets, load_yaml
from policy_home import MAIN, Home

from codex_bridge.home.access import HomeRefusalError
from codex_bridge.home.policy.allow_list import ALLOWED
from codex_bridge.home.policy.configuration import Configuration
from codex_bridge.home.policy.loader import Loader
from codex_bridge.home.policy.values import Reference

SAMPLE = Path(__file__).parents[3] / "shared/samples/whole-home"
needs_sample = pytest.mark.skipif(not SAMPLE.is_dir(), reason="The sample home is not on this machine")

MARK = "forbidden"
FORBIDDEN = [
    ("shell_command", {"a": MARK}),
    ("switch", [{"platform": "group", "entities": []}, {"platform": "command_line", "name": MARK}]),
    ("frontend", {"themes": {"a": {"b": "red"}}, "extra_module_url": [MARK]}),
    ("recorder", {"purge_keep_days": 20, "db_url": MARK}),
]
HARMLESS = {
    "input_boolean": {"a": {"name": "Tür"}},
    "sensor": [{"platform": "time_date"}, {"platform": "random", "maximum": 5}],
    "group": {"b": {"entities": ["light.a", "light.b"]}},
}


class Dresser:
    """Writes a value as YAML, in any way that loads to it."""

    def __init__(self, rng):
        self.rng, self.files, self.count = rng, {}, 0

    def name(self):
        self.count += 1
        return f"n{self.count:03}"

    def file(self, path, value):
        text = self.text(value, os.path.dirname(path)) + "\n"  # noqa: PTH120
        self.files[path] = self.rng.choice([text, "\ufeff" + text, "---\r\n" + text.rstrip()])

    def text(self, value, folder):
        rng, name = self.rng, self.name()
        way = rng.randrange(9)
        place = rng.choice([name, f"parts/{name}"])
        written = os.path.relpath(place, folder or ".")
        if way == 0:
            self.file(f"{place}.yaml", value)
            return f"!include '{written}.yaml'"
        if way == 1 and value and isinstance(value, list | dict):
            is_merged = rng.random() < 0.5
            if isinstance(value, list):
                parts = {self.name(): [each] if is_merged else each for each in value}
            else:
                parts = {self.name(): {key: each} for key, each in value.items()} if is_merged else value
            below = rng.choice(["", "deeper/"])
            for stem, part in parts.items():
                self.file(f"{place}/{below}{stem}.yaml", part)
            how = f"{'merge_' * is_merged}{'list' if isinstance(value, list) else 'named'}"
            return f"!include_dir_{how} '{written}'"
        if isinstance(value, list):
            return f"[{', '.join(self.text(each, folder) for each in value)}]"
        if not isinstance(value, dict):
            return json.dumps(value, ensure_ascii=False)
        pairs = []
        for key, each in value.items():
            inner, anchor = self.text(each, folder), self.name()
            spelled = rng.choice([json.dumps(key), f"!!str {key}", f'"\\x{ord(key[0]):x}{key[1:]}"'])
            pairs.append(
                rng.choice(
                    [
                        *[f"{spelled}: {inner}"] * 3,
                        f"{spelled}: 0, {spelled}: {inner}",
                        f"<<: {{{spelled}: {inner}}}",
                        f"<<: [&{anchor} {{{spelled}: {inner}}}, {{{spelled}: 0}}, *{anchor} ]",
                        f"{spelled}: &{anchor} {inner}, <<: {{{spelled}: 0}}, {spelled}: *{anchor} ",
                        f"&{anchor} {spelled}: 0, *{anchor} : {inner}",
                    ]
                )
            )
        return f"{{{', '.join(pairs)}}}"


def dressed(rng):
    """Return files with a forbidden key in them, which is sometimes overridden by a later one."""
    dresser, config, packages = Dresser(rng), {}, {}
    domain, forbidden = rng.choice(FORBIDDEN)
    is_overridden = rng.random() < 0.3
    for key, value in [*HARMLESS.items(), *([] if is_overridden else [(domain, forbidden)])]:
        holder = rng.choice([config, packages.setdefault(rng.choice(["one", "two"]), {})])
        holder[rng.choice([key, f"{key} 2", f"{key}  other"])] = value
    config["homeassistant"] = {"packages": packages}
    if is_overridden:
        # It is parsed, and then replaced by the `timer` that follows.
        decoy = json.dumps({domain: forbidden})
        inner = ", ".join(f"{json.dumps(key)}: {dresser.text(value, '')}" for key, value in config.items())
        dresser.files[MAIN] = f"{{timer: {decoy}, {inner}, timer: }}"
    else:
        dresser.file(MAIN, config)
    return dresser.files


@pytest.mark.parametrize("seed", range(4))
async def test_no_dress_carries_a_forbidden_key_past(hass, tmp_path, monkeypatch, seed):
    rng, outcomes = random.Random(seed), Counter()
    for number in range(50):
        files = dressed(rng)
        home = Home(tmp_path / str(number), {MAIN: ""})
        ours = Loader(home.root, files).load(MAIN)
        try:
            outcome = "allowed" if home.judge(files).domains else "nothing"
        except HomeRefusalError as refusal:
            outcome = refusal.code

        home.put(files)
        assert json.dumps(ours) == json.dumps(load_yaml(home.root / MAIN)), files
        monkeypatch.setattr(hass.config, "config_dir", str(home.root))
        merged = await async_hass_config_yaml(hass)
        del merged["homeassistant"]
        assert outcome == ("config_never" if MARK in json.dumps(merged) else "allowed"), files
        outcomes[outcome] += 1
    assert min(outcomes["allowed"], outcomes["config_never"]) >= 5


def resolved(value):
    """Each dummy secret is its own name."""
    if isinstance(value, dict):
        return {key: resolved(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [resolved(inner) for inner in value]
    return value.removeprefix("!secret ") if isinstance(value, Reference) else value


@pytest.fixture
def sample(tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
    files = {str(path.relative_to(tmp_path)): path.read_text() for path in tmp_path.rglob("*.yaml")}
    names = {part.split()[0] for text in files.values() for part in text.split("!secret ")[1:]}
    return Home(tmp_path, files | {"secrets.yaml": "".join(f"{name}: {name}\n" for name in names)})


@needs_sample
def test_the_sample_home_parses_as_home_assistant_parses_it(sample):
    assert resolved(Loader(sample.root, {}).load(MAIN)) == load_yaml(sample.root / MAIN, Secrets(sample.root))
    commented = {path: f"# A note\n{sample.files[path]}" for path in Configuration(sample.root).files}
    assert len(commented) > 40
    assert sample.judge(commented).domains == ()


@needs_sample
def test_which_sections_of_the_sample_home_can_be_edited(sample):
    sections = {}
    for unit in Configuration(sample.root).units:
        sections.setdefault(str(unit.section[0]), set()).add(unit.rule is ALLOWED)
    assert {name for name, found in sections.items() if found == {True, False}} == {"homeassistant", "recorder"}
    assert {name for name, found in sections.items() if found == {False}} == {
        *("http", "command_line", "shell_command", "homekit", "go2rtc", "pyscript"),
        *("default_config", "wake_on_lan", "ios", "influxdb", "adaptive_lighting"),
    }
    assert len(sections) == 35


@needs_sample
def test_everyday_edits_of_the_sample_home(sample):
    recorder = sample.judge(sample.extended("    - sensor.noisy\n", "includes/recorder.yaml"))
    assert (recorder.domains, len(recorder.irreversible)) == (("recorder",), 1)
    sensors = sample.edited("includes/sensors.yaml", "type: time", "type: ratio")
    assert sample.judge(sensors).platforms == ("history_stats",)
    board = "lovelace:\n  dashboards:\n    a-b: {mode: yaml, title: A, filename: board.yaml}\n"
    assert sample.judge(sample.extended(board) | {"board.yaml": "views: []\n"}).domains == ("dashboards", "lovelace")
    automations = {path: text for path, text in sample.files.items() if path.startswith("automations/")}
    renamed = {path: text.replace('- alias: "', '- alias: "A ') for path, text in automations.items()}
    assert sample.judge(renamed).domains == ("automation",)
