"""An item's YAML loses its secrets, keeps the rest, and can be edited without a mask being saved."""

import re
from pathlib import Path

import pytest
from yaml_home import planned

from codex_bridge.home.access import HomeRefusalError
from codex_bridge.home.files.files import Files
from codex_bridge.home.files.masked_text import masked_yaml
from codex_bridge.home.files.plan import Request
from codex_bridge.home.redaction import REDACTED, Redactor
from codex_bridge.home.screen import Screen

SAMPLES = Path(__file__).parents[3] / "shared/samples"
SCREEN = Screen(Redactor({"5000"}, entities={"text.slot": "pin"}), frozenset())
AUTOMATION = """\
id: keypad
# Was «2468» once
triggers:
  - trigger: state
    entity_id: text.slot
    to: «"2468"»
    from: «0123»
  - {trigger: numeric_state, entity_id: sensor.power, above: 5000}
conditions:
  - '{{ trigger.event.data.code ==
    ''«135792»'' }}'
  - "{{ is_state('input_text.door_pin', '«8642»') }}"
actions:
  - action: text.set_value
    target: {entity_id: text.slot}
    data:
      value: &new «'9753'»
  - action: light.turn_on
    data:
      xy_color: [0.4573, 0.4100]
      again: *new
      one: curl -u admin:«dummyCurl555» http://127.0.0.1/snap
      two: «'sshpass -p ''dummy»
        «words'' ssh nas'»
      password: |
        «first»
        «second»
      user_codes:
        «1470»: «Sam1470»
      token: !secret cloud
"""
HELPER = "max: 6000\ninitial: «'1357'»\n"


def plain(marked):
    return re.sub("[«»]", "", marked)


def masks(marked):
    return re.sub("«.*?»", REDACTED, marked)


def indented(text):
    return "".join(f"    {line}\n" for line in text.splitlines())


@pytest.fixture
def files(tmp_path):
    text = f"automation:\n  -\n{indented(AUTOMATION)}input_text:\n  gate_pin:\n{indented(HELPER)}"
    (tmp_path / "configuration.yaml").write_text(plain(text))
    return Files(str(tmp_path), b"key")


@pytest.mark.parametrize(("kind", "marked"), [("automation", AUTOMATION), ("input_text", HELPER)])
def test_secrets_are_masked_in_place(files, kind, marked):
    (item,) = files.page(SCREEN, kind)["items"]
    assert item["text"] == masks(marked)
    assert re.findall(r"2468|135792|8642|9753|dummy|first|1470|1357", str(item["config"])) == []


def test_an_edit_keeps_every_secret_and_can_be_undone(files, tmp_path):
    path = tmp_path / "configuration.yaml"
    original = path.read_text()
    text = masks(AUTOMATION).replace("door_pin", "gate_pin").replace("above: 5000", "above: 10")
    edit = planned(files, SCREEN, Request("automation", text, "unused", "keypad"))
    assert edit["after"] == text
    files.write([(edit["sealed"], "after")])
    assert path.read_text() == original.replace("door_pin", "gate_pin").replace("above: 5000", "above: 10")
    files.write([(edit["sealed"], "before")])
    assert path.read_text() == original


def test_a_person_sees_the_new_value_that_they_approve(files):
    edit = planned(files, SCREEN, Request("input_text", "max: 6000\ninitial: '4711'", "unused", "gate_pin"))
    assert (edit["before"], edit["after"]) == (masks(HELPER), "max: 6000\ninitial: '4711'\n")


def test_a_secret_cannot_be_moved_to_where_it_would_be_readable(files):
    text = masks(AUTOMATION).replace("entity_id: text.slot\n", "entity_id: text.note\n")
    with pytest.raises(HomeRefusalError) as caught:
        planned(files, SCREEN, Request("automation", text, "unused", "keypad"))
    assert caught.value.code == "redacted_value"


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="The sample configurations are not on this machine")
def test_nothing_is_masked_in_real_configurations():
    texts = [path.read_text() for path in SAMPLES.rglob("*.yaml")]
    assert texts
    assert [masked_yaml(text, None, Redactor(())) for text in texts] == texts
