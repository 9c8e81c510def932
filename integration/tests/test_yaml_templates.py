"""Each template entity is an item, and so is what the entities of one block share."""

import itertools

import pytest
from homeassistant.util.yaml import load_yaml
from yaml_home import FORMS, SCREEN, Home, planned, refusal

from codex_bridge.home.files.plan import Request
from codex_bridge.home.files.validation import judge
from codex_bridge.home.hiding.scope import Hiding
from codex_bridge.home.operations import HomeCall
from codex_bridge.home.screen import Screen

FILE = "templates.yaml"
BLOCKS = """\
- sensor:
    # The first
    - name: One
      state: "{{ 1 }}"

    - name: Two
      unique_id: two
      state: "{{ 2 }}"
  binary_sensor:
    name: Alone
    state: "{{ true }}"

# On a trigger
- trigger:
  - trigger: event
    event_type: bell
  unique_id: bell
  binary_sensor:
  - name: Rang
    unique_id: rang
    state: "{{ true }}"
    auto_off: 5
  - name: Twice
    state: "{{ false }}"
  variables:
    loud: true
- sensor:
    - name: Only
      unique_id: only
      state: "{{ 3 }}"
"""


def home_of(root, text=BLOCKS, **more):
    return Home(root, {"configuration.yaml": f"template: !include {FILE}", FILE: text, **more})


def test_a_block_of_several_entities_is_listed_in_parts(tmp_path):
    items = home_of(tmp_path).items("template")
    assert [(item["line"], item["ref"].split("-")[0], item["text"].split("\n")[0]) for item in items] == [
        (3, "@1", "name: One"),
        (6, "two", "name: Two"),
        (10, "@3", "name: Alone"),
        (14, "@4", "trigger:"),
        (19, "bell", "name: Rang"),
        (23, "@6", "name: Twice"),
        (25, "@7", "variables:"),
        (27, "only", "sensor:"),
    ]
    assert items[5]["config"] == {"unique_id": "bell", "binary_sensor": [{"name": "Twice", "state": "{{ false }}"}]}


@pytest.mark.parametrize("form", FORMS)
def test_any_two_entities_are_edited_or_deleted_apart_and_put_back(tmp_path, form):
    original = FORMS[form](BLOCKS)
    home = home_of(tmp_path, original)
    entities = [item for item in home.items("template") if "name:" in item["text"]]
    for pair in itertools.permutations(entities, 2):
        edited = home.plan(pair[0]["ref"], pair[0]["text"].replace("name: ", "name: New "), "template")
        deleted = home.plan(pair[1]["ref"], None, "template")
        for edit in (deleted, edited):
            assert home.states([edit]) == ["before"]
            home.write(edit)
        assert (home.get(FILE).count("name:"), home.get(FILE).count("name: New")) == (5, 1)
        home.write_all([deleted, edited], "before")
        assert home.get(FILE) == original
    edits = home.write_all(home.plan_all([(item["ref"], None) for item in entities], "template"))
    assert "name:" not in home.get(FILE)
    home.write_all(edits[::-1], "before")
    assert home.get(FILE) == original


async def test_home_assistant_judges_a_part_with_what_it_shares(hass, tmp_path):
    home = home_of(tmp_path)
    trigger = home.items("template")[3]

    async def objection(ref, text):
        (draft,) = home.files.draft(SCREEN, [Request("template", text, "fresh_id", ref)])
        return await judge(HomeCall(hass, None, None, SCREEN), draft)

    assert await objection("bell-rang", "name: Rang\nstate: 'on'\nauto_off: 9") is None
    assert await objection(trigger["ref"], trigger["text"].replace("bell", "knock")) is None
    assert (await objection(trigger["ref"], "unique_id: bell")).code == "invalid_config"
    assert (await objection("two", "name: Two\nstate: '{{ 1'")).code == "invalid_config"
    # A domain that has lost its last entity still loads.
    home.write(home.plan(home.items("template")[2]["ref"], None, "template"))
    (block,) = [each for each in load_yaml(tmp_path / FILE) if each.get("binary_sensor", 1) is None]
    assert await objection(None, home.get(FILE).split("# On")[0].replace("# The first", "")) is None, block


def test_an_entity_is_accepted_with_or_without_its_block(tmp_path):
    home = home_of(tmp_path)
    texts = {
        "two": 'sensor:\n  - name: Deux\n    unique_id: two\n    state: "{{ 2 }}"',
        "only": 'name: Seul\nunique_id: only\nstate: "{{ 3 }}"',
    }
    edits = home.write_all(home.plan_all(texts.items(), "template"))
    assert [edit["ref"] for edit in edits] == ["two", "only"]
    assert home.get(FILE) == BLOCKS.replace("Two", "Deux").replace("Only", "Seul")


@pytest.mark.parametrize(
    ("index", "text", "code"),
    [
        (1, "switch:\n  - name: Two", "not_one_item"),
        (1, "sensor:\n  - name: Two\n  - name: Three", "invalid_yaml"),
        (3, "trigger: []\nswitch: []", "not_one_item"),
        (3, None, "not_editable"),
        (None, "name: Bare\nstate: 1", "not_one_item"),
    ],
)
def test_refuses(tmp_path, index, text, code):
    home = home_of(tmp_path)
    assert refusal(home.plan, index and home.items("template")[index]["ref"], text, "template") == code


def test_a_deleted_entity_returns_only_to_its_own_trigger(tmp_path):
    home = home_of(tmp_path)
    edit = home.write(home.plan("bell-rang", None, "template"))
    home.put(FILE, "- binary_sensor:\n  - name: Other\n" + home.get(FILE))
    home.write(edit, "before")
    assert home.get(FILE) == "- binary_sensor:\n  - name: Other\n" + BLOCKS
    home.write(edit)
    home.put(FILE, BLOCKS.split("# On")[0])
    assert home.states([edit]) == ["changed"]


def test_a_whole_block_is_added_and_still_answers_to_its_hash(tmp_path):
    home = home_of(tmp_path)
    added = home.write(home.plan(None, "sensor:\n- name: A\n- name: B", "template"))
    assert [item["text"] for item in home.items("template")[-2:]] == ["name: A\n", "name: B\n"]
    home.write(home.plan(added["ref"], None, "template"))
    assert home.get(FILE).rstrip() == BLOCKS.rstrip()


def test_included_entities_are_items_and_those_in_brackets_stay_with_their_block(tmp_path):
    text = "- unique_id: p\n  sensor: !include sensors.yaml\n- sensor: [{name: C}, {name: D}]\n- {sensor: []}\n"
    home = home_of(tmp_path, text, **{"sensors.yaml": "- name: A\n  unique_id: a\n- name: B\n"})
    assert [item["file"] for item in home.items("template")] == [FILE] * 3 + ["sensors.yaml"] * 2
    edit = home.write(home.plan("p-a", None, "template"))
    assert home.get("sensors.yaml") == "- name: B\n"
    home.write(edit, "before")
    assert home.plan(None, "sensor:\n- name: E", "template")["file"] == FILE


def test_a_hidden_entity_hides_what_it_shares_and_leaves_its_neighbours(tmp_path):
    home = home_of(tmp_path)
    screen = Screen(SCREEN.redactor, frozenset(), Hiding(items=frozenset({("template", "bell-rang")})))
    assert [item["line"] for item in home.files.page(screen, "template")["items"]] == [3, 6, 10, 23, 27]
    assert refusal(planned, home.files, screen, Request("template", None, "fresh_id", "bell-rang")) == "hidden_entity"


def test_a_secret_that_one_part_reveals_is_masked_in_all(tmp_path):
    text = (
        "- variables: {password: Tr0ub4dor-x9}\n  sensor:\n  - name: A\n    unique_id: known-value\n"
        "  - name: B\n    state: \"{{ word == 'Tr0ub4dor-x9' }}\"\n"
    )
    home = home_of(tmp_path, text)
    items = home.items("template")
    assert ("Tr0ub4dor" in str(items), "known-value" in str(items)) == (False, False)
    home.write(home.plan(items[2]["ref"], items[2]["text"].replace("name: B", "name: C"), "template"))
    assert home.get(FILE) == text.replace("name: B", "name: C")


def test_comments_that_a_block_loses_with_its_entities_do_not_misplace_the_next(tmp_path):
    original = "- sensor:\n  - name: A\n# About B\n  - name: B\n# Switches\n# and more\n- switch:\n  - name: C\n"
    home = home_of(tmp_path, original)
    edits = home.write_all(home.plan_all([(item["ref"], None) for item in home.items("template")], "template"))
    home.write_all(edits[::-1], "before")
    assert home.get(FILE) == original
