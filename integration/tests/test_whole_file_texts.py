"""Whole files as Codex sees them, masks put back, and a change carried over an edit elsewhere."""

import pytest
from homeassistant.util.yaml import dump, parse_yaml
from yaml_home import FORMS

from codex_bridge.home.access import HomeRefusalError
from codex_bridge.home.files.whole.merge import carried_over
from codex_bridge.home.files.whole.restore import Original, restored
from codex_bridge.home.files.whole.shown import shown_file
from codex_bridge.home.hiding.scope import Hiding
from codex_bridge.home.redaction import Redactor
from codex_bridge.home.screen import Screen

HIDING = Hiding(
    ids=frozenset({"sensor.diary", "script.nightcap", "lock.safe"}),
    names=frozenset({"Dear Diary"}),
    items=frozenset({("template", "own-diary"), ("script", "nightcap")}),
)
SCREEN = Screen(Redactor(["known-value", "first-line\nsecond-line"]), HIDING.ids, HIDING)
SENSORS = """\
# old password: hunter22
- platform: rest
  name: North
  resource: http://north.example/a
  password: north-pass1
- platform: rest
  name: South
  resource: http://south.example/a
  password: south-pass2
"""
PRIVATE = """\
sensor:
  - platform: statistics
    name: Dear Diary
    entity_id: sensor.mood
  - platform: statistics
    name: Open
script:
  nightcap:
    sequence: [{event: whisky}]
template:
  - unique_id: own
    sensor: [{unique_id: diary, state: brooding}]
scene:
  - name: Night  # after Dear Diary
    entities:
      lock.safe: unlocked
      light.hall: "off"
"""
STEP = "- alias: A\n  actions:\n  - action: lock.unlock\n    data:\n      code: '4711'\n"
MACROS = "{% macro a() %}\n{% set token = 'known-value' %}\n{% endmacro %}\n{% macro b() %}1{% endmacro %}\n"


def shown(content, path="a.yaml"):
    return shown_file(path, content, SCREEN).text


def proposed(files, texts):
    originals = {p: Original(files[p], shown_file(p, files[p], SCREEN)) if p in files else None for p in texts}
    return restored(originals, texts, SCREEN)


def edited(content, old, new, path="a.yaml"):
    assert old in shown(content, path)
    return proposed({path: content}, {path: shown(content, path).replace(old, new)})[path]


def refused(work, *args):
    with pytest.raises(HomeRefusalError) as caught:
        work(*args)
    return caught.value.code


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_an_edit_keeps_the_secrets_and_the_way_the_file_was_saved(form):
    assert shown(form(SENSORS)) == shown(SENSORS)
    assert not any(secret in shown(SENSORS) for secret in ("hunter22", "north-pass1", "south-pass2"))
    new = "name: Süd 🌙\n  icon: mdi:sun"
    assert edited(form(SENSORS), "name: South", new) == form(SENSORS.replace("name: South", new))


def test_masks_that_look_alike_follow_their_own_entries():
    note, north, south = (f"- {part}" for part in shown(SENSORS).split("- "))
    real = [f"- {part}" for part in SENSORS.split("- ")]
    assert proposed({"a.yaml": SENSORS}, {"a.yaml": south + north}) == {"a.yaml": real[2] + real[1]}
    package = "sensor:\n" + "".join(f"  {line}\n" for line in south.splitlines())
    moved = proposed({"a.yaml": SENSORS}, {"a.yaml": note[2:] + north, "b.yaml": package})
    assert (moved["a.yaml"], parse_yaml(moved["b.yaml"])) == (real[0][2:] + real[1], {"sensor": parse_yaml(real[2])})


@pytest.mark.parametrize(
    ("content", "old", "new"),
    [
        (SENSORS, "north.example", "elsewhere.example"),
        (SENSORS, "name: North", "name: [redacted]"),
        (SENSORS, "north.example/a\n", "north.example/a\n  payload: |\n  "),
        (SENSORS, "# old password: [redacted]\n", "- name: |\n    # old password: [redacted]\n"),
        (STEP, "lock.unlock", "notify.notify"),
        (
            STEP,
            "    data:\n      code: [redacted]\n",
            "    data: &d\n      code: [redacted]\n  - {event: a, event_data: *d}\n",
        ),
        ("a:\n  variables:\n    password: hunter22\n  sequence: []\n", "[]", "[{event: '{{ password }}'}]"),
        ("note:\n  mode: password\n  initial: hunter22\n", "mode: password", "mode: text"),
    ],
)
def test_a_masked_value_cannot_be_shown_or_sent(content, old, new):
    assert refused(edited, content, old, new) == "redacted_value"


def test_a_macro_with_a_secret_stays_as_it_is():
    path = "custom_templates/a.jinja"
    assert "known-value" not in shown(MACROS, path)
    assert edited(MACROS, "%}1{%", "%}2{%", path) == MACROS.replace("%}1{%", "%}2{%")
    assert refused(edited, MACROS, "a() %}", "a() %}{{ token }}", path) == "redacted_value"


def test_what_is_hidden_is_not_shown_and_survives():
    text = shown(PRIVATE)
    assert not any(
        word in text.lower() for word in ("diary", "mood", "nightcap", "whisky", "brooding", "safe", "unlocked")
    )
    assert edited(PRIVATE, "name: Open", "name: Wide") == PRIVATE.replace("name: Open", "name: Wide")
    part = text.splitlines(keepends=True)[1]
    assert refused(edited, PRIVATE, part, "") == "hidden_entity"
    assert refused(edited, PRIVATE, part, f"{part}    precision: 1\n") == "hidden_entity"
    assert refused(proposed, {"a.yaml": PRIVATE}, {"a.yaml": None}) == "hidden_entity"
    assert "whisky" not in shown("sequence: [{event: whisky}]\n", "scripts/nightcap.yaml")


def test_a_lone_value_and_a_secret_of_several_lines_are_masked():
    assert shown("hunter22\n") == "[redacted]\n"
    assert shown("first-line\nsecond-line\nrest\n", "custom_templates/a.jinja") == "[redacted]\n[redacted]\nrest\n"


def test_a_broken_file_is_masked_and_can_be_repaired():
    broken = SENSORS.replace("  name: South", "\tname: South") + "\t'tail-pass3\n"
    file = shown_file("a.yaml", broken, SCREEN)
    assert "line" in file.problem
    assert not any(secret in file.text for secret in ("north-pass1", "south-pass2", "tail-pass3"))
    repaired = file.text.replace("\tname", "  name").removesuffix("\t[redacted]\n")
    assert proposed({"a.yaml": broken}, {"a.yaml": repaired}) == {"a.yaml": SENSORS}
    assert refused(shown, "a: 1\n" + "\tb\n" * 50) == "invalid_yaml"


@pytest.mark.parametrize("text", ["a: [\n", "a: b\u2028c: d\n", "a: [\npassword: [redacted]\n"])
def test_a_text_that_is_not_yaml_is_refused(text):
    assert refused(proposed, {"a.yaml": "password: hunter22\n"}, {"a.yaml": text}) == "invalid_yaml"


def test_a_change_is_carried_over_an_edit_elsewhere():
    one, two, three = (f"- id: '{n}'\n  alias: N{n}\n  mode: single\n" for n in (1, 2, 3))
    assert carried_over("a.yaml", one + two, one, f"# mine\n{one}{two}{three}") == f"# mine\n{one}{three}"
    # The line would end up in the item above.
    assert carried_over("a.yaml", one + two, one, f"{one}{two}  max: 2\n") is None
    assert carried_over("a.yaml", one + two, one, one + two.replace("single", "queued")) is None
    assert carried_over("a.yaml", one + two, one, f"{one}{two}[") is None
    assert carried_over("a.jinja", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n") == "A\nb\nC\n"
    assert carried_over("a.jinja", "a\nb\nc\n", "A\nb\nc\n", "a\nB\nc\n") is None


def test_a_change_is_carried_over_a_save_in_the_editor():
    before, after = (f"# mine\n- {{id: a, alias: A, mode: {mode}}}\n" for mode in ("single", "queued"))
    saved = dump([*parse_yaml(after), {"id": "b", "alias": "B"}])
    assert carried_over("a.yaml", after, before, saved) == saved.replace("queued", "single")
    assert carried_over("a.yaml", after, before, f"{saved}  mode: !include b.yaml\n") is None
