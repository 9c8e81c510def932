"""Whole files in a running Home Assistant: checked before they are written, loaded, and taken back exactly."""

import shutil
from importlib import import_module
from pathlib import Path

import pytest
from homeassistant import requirements
from homeassistant.components import persistent_notification
from homeassistant.components.lovelace.dashboard import LovelaceYAML
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from support import DOMAIN, hide

HOME = f"custom_components.{DOMAIN}.home"
ROOT = """\
homeassistant:
  packages: !include_dir_named packages
automation: !include automations.yaml
sensor: !include sensors.yaml
"""
SENSOR = "- platform: min_max\n  name: {0}\n  unique_id: {0}\n  entity_ids: [sensor.a, sensor.b]\n"
AUTOMATION = "- id: {0}\n  alias: {0}\n  triggers: []\n  actions: [{1}]\n"
GROUP = "group:\n  upstairs:\n    entities: [light.a]\n"


class Folder:
    def __init__(self, hass, bridge):
        self.root, self.bridge = Path(hass.config.config_dir), bridge

    def put(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text if isinstance(text, bytes) else text.encode())

    def own(self):
        return [path for path in self.root.iterdir() if path.name[0] != "." and path.name != "custom_components"]

    def picture(self):
        paths = [inner for path in self.own() for inner in (path, *path.rglob("*"))]
        return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in paths}

    async def read(self, path):
        answer = await self.bridge.operate("files_read", path=path)
        return answer if isinstance(answer, str) else answer["text"]

    async def plan(self, texts, items=()):
        """Return the edits, or the code of the refusal."""
        edits = await self.bridge.operate("files_plan", files=[{"path": p, "text": t} for p, t in texts.items()])
        if isinstance(edits, str):
            return edits
        seen = "\n".join(filter(None, texts.values()))
        self.objections = await self.bridge.operate("files_check", moves=moves(edits), items=moves(items), seen=seen)
        return self.objections if isinstance(self.objections, str) else edits

    async def move(self, edits, to="after"):
        refusal = await self.bridge.operate("files_write", moves=moves(edits, to), items=[], check=True)
        return refusal or await self.bridge.operate("files_load", moves=moves(edits, to), skipped=[], must_work=True)

    async def states(self, edits):
        return await self.bridge.operate("files_state", moves=moves(edits))


def moves(edits, to="after"):
    return [{"sealed": edit["sealed"], "to": to} for edit in edits]


@pytest.fixture
async def folder(hass, bridge, home):
    folder = Folder(hass, bridge)
    assert await async_setup_component(hass, "automation", {})
    for path in folder.own():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for path, text in {
        "configuration.yaml": ROOT,
        "automations.yaml": "[]\n",
        "sensors.yaml": SENSOR.format("first"),
    }.items():
        folder.put(path, text)
    return folder


async def test_only_the_configuration_is_listed_and_read(folder, bridge, tmp_path):
    folder.put("secrets.yaml", "key: hunter22\n")
    folder.put("stray.yaml", "a: 1\n")
    folder.put("packages/latin.yaml", "# é\n".encode("latin-1"))
    folder.put("packages/huge.yaml", "#" * 1_100_000)
    folder.put(
        "packages/door.yaml", "script:\n  a:\n    sequence: []\n    variables:\n      codes: !include ../list.yaml\n"
    )
    folder.put("list.yaml", "- '471108'\n")
    (tmp_path / "out.yaml").write_text("sun:\n")
    (folder.root / "packages/out.yaml").symlink_to(tmp_path / "out.yaml")
    listed = {each["path"] for each in await bridge.operate("files_list")}
    assert {"configuration.yaml", "sensors.yaml", "list.yaml"} <= listed
    for path in ("secrets.yaml", "stray.yaml", "packages/out.yaml", ".storage/http", "../a.yaml"):
        assert (path in listed, await folder.read(path)) == (False, "file_not_allowed")
    answers = [await folder.read(path) for path in ("no.yaml", "packages/latin.yaml", "packages/huge.yaml")]
    assert answers == ["not_found", "invalid_yaml", "too_large"]
    assert "471108" not in await folder.read("list.yaml")


async def test_files_are_loaded_together_and_taken_back_exactly(folder, hass):
    folder.put("custom_templates/old.jinja", "{% macro old() %}1{% endmacro %}")
    (folder.root / "custom_templates/old.jinja").chmod(0o640)
    (folder.root / "sensors.yaml").chmod(0o600)
    before = folder.picture()
    edits = await folder.plan(
        {
            "packages/rooms/up.yaml": GROUP,
            "sensors.yaml": SENSOR.format("first") + SENSOR.format("second"),
            "custom_templates/old.jinja": None,
            "configuration.yaml": ROOT.replace(
                "  packages", "  customize: {sensor.first: {icon: 'mdi:star'}}\n  packages"
            ),
        }
    )
    assert (folder.picture(), [edit["restart"] for edit in edits]) == (before, [False] * 4)
    assert [await folder.move(edits), await folder.move(edits), await folder.states(edits)] == [
        None,
        None,
        ["after"] * 4,
    ]
    assert hass.states.get("group.upstairs")
    assert hass.states.get("sensor.second")
    assert hass.states.get("sensor.first").attributes["icon"] == "mdi:star"
    assert (folder.root / "sensors.yaml").stat().st_mode == before[folder.root / "sensors.yaml"][0]
    assert await folder.move(edits, "before") is None
    assert folder.picture() == before
    assert [hass.states.get("group.upstairs"), er.async_get(hass).async_get("sensor.second")] == [None, None]


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("sensors.yaml", "- platform: min_max\n  entity_ids: [sensor.a]\n  type: middling\n", "middling"),
        ("automations.yaml", AUTOMATION.format("odd", "{delay: soon}"), "odd"),
        ("packages/a.yaml", "template:\n  - sensor: [{name: A, state: '{{ 1'}]\n", "packages/a.yaml, line"),
        ("configuration.yaml", f"{ROOT}recorder:\n  exclude: {{entities: [nonsense]}}\n", "nonsense"),
        ("custom_templates/a.jinja", "{% macro a( %}", "line 1"),
    ],
)
async def test_what_home_assistant_rejects_is_refused_without_a_trace(folder, hass, bridge, caplog, path, text, cause):
    before, notices = folder.picture(), dict(hass.data.get(persistent_notification.DOMAIN, {}))
    assert await folder.plan({path: text}) == "invalid_config"
    assert cause in bridge.last_refusal
    assert "codex_bridge_check" not in bridge.last_refusal
    assert (folder.picture(), hass.data.get(persistent_notification.DOMAIN, {})) == (before, notices)
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []


async def test_an_old_fault_does_not_block_and_nothing_is_installed(folder, hass, monkeypatch):
    installs = []
    monkeypatch.setattr(hass.config, "skip_pip", False)
    monkeypatch.setattr(requirements, "_install_requirements_if_missing", lambda *args: installs.append(args))
    broken = "- platform: min_max\n  entity_ids: [sensor.a]\n  type: unseen-word\n"
    folder.put("configuration.yaml", f"{ROOT}influxdb:\n")
    folder.put("sensors.yaml", broken)
    folder.put("automations.yaml", AUTOMATION.format("odd", "{delay: soon}"))
    assert (await folder.plan({"sensors.yaml": SENSOR.format("above") + broken}))[0]["domains"] == ["sensor"]
    assert ["unseen-word" in each for each in folder.objections] == [True]
    assert installs == []


async def test_the_check_follows_absolute_includes_and_links(folder, bridge):
    folder.put("configuration.yaml", ROOT.replace("sensors.yaml", f"{folder.root}/link.yaml"))
    (folder.root / "link.yaml").symlink_to(folder.root / "sensors.yaml")
    assert await folder.plan({"sensors.yaml": "- platform: min_max\n"}) == "invalid_config"
    assert "entity_ids" in bridge.last_refusal


async def test_the_check_counts_the_items_of_the_same_batch(folder, bridge):
    path, use = "blueprints/automation/mine/a.yaml", "- id: user\n  use_blueprint: {path: mine/a.yaml}\n"
    blueprint = "blueprint: {name: A, domain: automation}\ntriggers: []\nactions: []\n"
    edits = await folder.plan({path: blueprint, "automations.yaml": use})
    assert [[item["ref"] for item in edit["items"]] for edit in edits] == [[], ["user"]]
    assert await folder.move(edits) is None
    stricter = blueprint.replace("automation}", "automation, input: {word: {}}}")
    assert await folder.plan({path: stricter}) == "invalid_config"
    text = "use_blueprint: {path: mine/a.yaml, input: {word: hi}}"
    user = await bridge.plan(kind="automation", ref="user", text=text, new_id="unused_id")
    assert [edit["path"] for edit in await folder.plan({path: stricter}, [user])] == [path]


async def test_it_is_checked_again_when_it_is_applied_or_undone(folder, bridge):
    package = await folder.plan(
        {"packages/a.yaml": "group: !include ../groups.yaml\n", "groups.yaml": "a: [light.a]\n"}
    )
    assert await folder.move(package) is None
    deletion = await folder.plan({"packages/a.yaml": None, "groups.yaml": None})
    folder.put("configuration.yaml", f"{ROOT}group more: !include groups.yaml\n")
    before = folder.picture()
    assert [await folder.move(deletion), await folder.move(package, "before")] == ["invalid_config"] * 2
    assert "could not start" in bridge.last_refusal
    assert folder.picture() == before


async def test_a_later_edit_is_kept_or_overwritten_by_choice(folder, bridge):
    first, second = SENSOR.format("first"), SENSOR.format("second")
    edits = await folder.plan({"sensors.yaml": first + second})
    folder.put("sensors.yaml", f"# mine\n{first}")
    assert await folder.move(edits) is None
    assert await folder.read("sensors.yaml") == f"# mine\n{first}{second}"
    folder.put("sensors.yaml", theirs := first + second.replace("sensor.b", "sensor.c"))
    assert [await folder.states(edits), await folder.move(edits, "before")] == [["changed"], "stale"]
    over = await bridge.operate("files_overwrite", **moves(edits, "before")[0])
    assert [over["text"], await folder.move([over], "before"), await folder.read("sensors.yaml")] == [
        theirs,
        None,
        first,
    ]
    assert [await folder.move([over]), await folder.read("sensors.yaml")] == [None, theirs]
    files = [{"path": "sensors.yaml", "text": first, "from": first}]
    assert await bridge.operate("files_plan", files=files) == "stale"
    assert [await folder.plan({"packages/no.yaml": None}), await folder.states([{"sealed": "x"}])] == [
        "not_found",
        "stale",
    ]


async def test_a_file_that_cannot_be_saved_leaves_all_as_it_was(folder, monkeypatch):
    disk = import_module(f"{HOME}.files.whole.disk")
    edits = await folder.plan({"packages/a.yaml": GROUP, "themes/b/c.yaml": "c: {}\n"})
    before, write = folder.picture(), disk.write_utf8_file_atomic

    def failing(path, *args, **options):
        if path.endswith("c.yaml"):
            raise OSError
        write(path, *args, **options)

    monkeypatch.setattr(disk, "write_utf8_file_atomic", failing)
    assert [await folder.move(edits), folder.picture()] == ["file_not_saved", before]


async def test_an_entity_that_does_not_appear_is_reported(folder, bridge, monkeypatch):
    monkeypatch.setattr(f"{HOME}.files.whole.entities.LOOKS", 2)
    edits = await folder.plan({"sensors.yaml": SENSOR.format("lost")})
    assert await bridge.operate("files_load", moves=moves(edits), skipped=[], must_work=True) == "not_loaded"
    edits = await folder.plan({"packages/a.yaml": "automation:\n" + AUTOMATION.format("lost", "")})
    folder.put("configuration.yaml", "[")
    assert await bridge.operate("files_load", moves=moves(edits), skipped=[], must_work=True) == "not_loaded"


async def test_a_restart_is_needed_for_what_cannot_be_reloaded(folder, bridge):
    edits = await folder.plan({"packages/quiet.yaml": "recorder:\n  exclude: {entities: [sensor.a]}\n"})
    sealed = [edits[0]["sealed"]]
    assert [edits[0]["restart"], await bridge.operate("files_written", sealed=sealed)] == [True, False]
    assert [await folder.move(edits), await bridge.operate("files_written", sealed=sealed)] == [None, True]


async def test_a_hidden_automation_survives_an_edit_of_its_file(folder, hass):
    private, public = AUTOMATION.format("private", "{event: whisky}"), AUTOMATION.format("public", "{event: tea}")
    folder.put("automations.yaml", private + public)
    await hass.services.async_call("automation", "reload", blocking=True)
    hide(hass, "automation.private")
    text = await folder.read("automations.yaml")
    assert ("private" in text, "whisky" in text) == (False, False)
    assert await folder.plan({"automations.yaml": public}) == "hidden_entity"
    assert await folder.plan({"configuration.yaml": ROOT.replace("automation: !", "# !")}) == "hidden_entity"
    assert await folder.move(await folder.plan({"automations.yaml": text.replace("tea", "coffee")})) is None
    assert (folder.root / "automations.yaml").read_text() == private + public.replace("tea", "coffee")


async def test_an_objection_does_not_quote_a_secret(folder, bridge):
    folder.put("packages/a.yaml", "input_text:\n  note:\n    mode: password\n    initial: hunter22\n    max: 20\n")
    text = (await folder.read("packages/a.yaml")).replace("max: 20", "max: 3")
    assert await folder.plan({"packages/a.yaml": text}) == "invalid_config"
    assert ("[redacted]" in bridge.last_refusal, "hunter22" in bridge.last_refusal) == (True, False)


async def test_a_write_that_was_cut_short_is_completed(folder, hass):
    texts = {"packages/a.yaml": "sensor:\n" + SENSOR.format("first"), "sensors.yaml": "[]\n"}
    before, edits = folder.picture(), await folder.plan(texts)
    folder.put("packages/a.yaml", texts["packages/a.yaml"])
    assert [await folder.states(edits), await folder.move(edits)] == [["after", "before"], None]
    assert {path: await folder.read(path) for path in texts} == texts
    would_be = import_module(f"{HOME}.files.whole.operations").would_be
    assert await would_be(hass, edits[0]["sealed"], "before") == ("packages/a.yaml", None)
    assert [await folder.move(edits, "before"), folder.picture()] == [None, before]


async def test_a_dashboard_shows_an_edit_to_a_file_that_it_includes(folder, hass):
    listed = {"a-b": {"mode": "yaml", "title": "A", "filename": "board.yaml"}}
    folder.put("configuration.yaml", f"{ROOT}lovelace:\n  dashboards: {listed}\n")
    folder.put("board.yaml", "views:\n  - !include view.yaml\n")
    folder.put("view.yaml", "title: Old\n")
    dashboard = hass.data["lovelace"].dashboards["a-b"] = LovelaceYAML(hass, "a-b", listed["a-b"])
    await dashboard.async_load(False)
    edits = await folder.plan({"view.yaml": "title: New\n"})
    assert [edits[0]["restart"], await folder.move(edits)] == [False, None]
    assert await dashboard.async_load(False) == {"views": [{"title": "New"}]}


async def test_a_theme_loads_at_once(folder, hass):
    folder.put("configuration.yaml", f"{ROOT}frontend:\n  themes: !include_dir_merge_named themes\n")
    edits = await folder.plan({"themes/dusk.yaml": "Dusk:\n  primary-color: plum\n"})
    assert [edits[0]["restart"], await folder.move(edits)] == [False, None]
    assert hass.data["frontend_themes"] == {"Dusk": {"primary-color": "plum"}}


async def test_an_invalid_automation_is_caught_while_the_log_is_silent(folder, bridge, caplog):
    with caplog.at_level("CRITICAL", "homeassistant.components.automation"):
        assert await folder.plan({"automations.yaml": AUTOMATION.format("odd", "{delay: soon}")}) == "invalid_config"
    assert "odd is invalid" in bridge.last_refusal


async def test_nothing_is_written_unchecked(folder, monkeypatch, tmp_path):
    edits = await folder.plan({"packages/a.yaml": GROUP})
    before = folder.picture()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    assert [await folder.move(edits), folder.picture()] == ["file_not_saved", before]


async def test_a_folder_in_the_place_of_a_file_counts_as_an_edit(folder, hass):
    edits = await folder.plan({"packages/a.yaml": GROUP})
    (folder.root / "packages/a.yaml").mkdir(parents=True)
    would_be = import_module(f"{HOME}.files.whole.operations").would_be
    assert await folder.states(edits) == ["changed"]
    assert await would_be(hass, edits[0]["sealed"], "after") == ("packages/a.yaml", GROUP)


async def test_a_group_of_notifiers_is_an_action_and_no_entity(folder, hass):
    for domain in ("notify", "group"):
        assert await async_setup_component(hass, domain, {})
    family = "notify:\n- {platform: group, name: The family, services: [{action: persistent_notification}]}\n"
    edits = await folder.plan({"packages/family.yaml": family})
    assert (await folder.move(edits), edits[0]["restart"]) == (None, False)
    assert hass.services.has_service("notify", "the_family")
    assert await folder.move(edits, "before") is None
    assert not hass.services.has_service("notify", "the_family")


@pytest.mark.parametrize(
    "entry",
    [
        "{platform: trend, sensors: {up: {entity_id: sensor.a, unique_id: up}}}",
        "{platform: bayesian, name: Up, unique_id: up, prior: 0.5, observations: [{platform: state, "
        "entity_id: light.a, to_state: 'on', prob_given_true: 0.9, prob_given_false: 0.1}]}",
    ],
)
async def test_undo_leaves_no_placeholder_of_a_sensor(folder, hass, entry):
    assert await async_setup_component(hass, "binary_sensor", {})
    edits = await folder.plan({"packages/up.yaml": f"binary_sensor: [{entry}]\n"})
    assert await folder.move(edits) is None
    assert er.async_get(hass).async_get("binary_sensor.up")
    assert await folder.move(edits, "before") is None
    assert (er.async_get(hass).async_get("binary_sensor.up"), hass.states.get("binary_sensor.up")) == (None, None)
