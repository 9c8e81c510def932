"""A batch of YAML edits: one parse and one swap for each file, all or nothing, and compared by meaning."""

import asyncio
import json
import random
import threading
from pathlib import Path

import pytest
from homeassistant.components.config.automation import EditAutomationConfigView
from homeassistant.setup import async_setup_component
from homeassistant.util.file import WriteError
from homeassistant.util.yaml import dump, load_yaml
from yaml_home import FORMS, NEW, USUAL, Home, generated, refusal

from codex_bridge.home.access import HomeRefusalError
from codex_bridge.home.files import includes, source
from codex_bridge.home.files.editors import editor_locks

THREE = "- id: a\n  alias: A\n- id: b\n  alias: B\n- id: c\n  alias: C\n"


def save_in_editor(home, key="theirs"):
    """Home Assistant's own reading, change and writing."""
    data = load_yaml(home.root / "automations.yaml") or []
    EditAutomationConfigView._write_value(None, None, data, key, {"alias": "Theirs"})
    home.put("automations.yaml", dump(data))
    return read(home)


def read(home):
    return json.loads(json.dumps(load_yaml(home.root / "automations.yaml"), default=repr))


def counted(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args, **named: calls.append(args) or real(*args, **named))
    return calls


def test_a_batch_parses_and_swaps_its_file_once(tmp_path, monkeypatch):
    original = "".join(f"- id: r{n}\n  alias: Rule {n}\n" for n in range(60))
    home = Home(tmp_path, {"automations.yaml": original})
    home.items()
    parses, swaps = counted(monkeypatch, source, "Tree"), counted(monkeypatch, includes, "write_utf8_file_atomic")
    edits = home.plan_all([(f"r{n}", None if n % 3 else "alias: Edited") for n in range(40)] + [(None, NEW)] * 5)
    assert len(parses) == 1
    home.write_all(edits)
    assert (len(parses), len(swaps), len(home.items())) == (2, 1, 39)
    home.write_all(edits[::-1], "before")
    assert (len(parses), len(swaps), home.get()) == (3, 2, original)


@pytest.mark.parametrize("kind", ["automation", "script"])
@pytest.mark.parametrize("inline", [True, False])
def test_any_batch_written_at_once_is_undone_and_redone_exactly(tmp_path, kind, inline):
    file = "configuration.yaml" if inline else "items.yaml"
    for seed in range(40):
        rng = random.Random(seed)
        original = rng.choice([*FORMS.values()])(generated(rng, kind, inline))
        home = Home(tmp_path, {"configuration.yaml": f"{kind}: !include items.yaml", file: original})
        texts = {item["ref"]: rng.choice([None, "mode: queued\n" + item["text"]]) for item in home.items(kind)}
        requests = [*texts.items(), *[(None, "alias: New\n")] * rng.randrange(3)]
        rng.shuffle(requests)
        edits = home.write_all(home.plan_all(requests, kind))
        expected = [*filter(None, texts.values()), *(edit["after"] for edit in edits if edit["before"] is None)]
        assert [item["text"] for item in home.items(kind)] == expected, seed
        applied = home.get(file)
        home.write_all(edits[::-1], "before")
        assert home.get(file) == original, seed
        home.write_all(edits)
        assert home.get(file) == applied, seed


def test_each_bad_request_is_singled_out(tmp_path):
    home = Home(tmp_path, {"automations.yaml": THREE + "- alias: D\n- alias: E\n"})
    d, e = (item["ref"] for item in home.items()[3:])
    requests = [("a", "alias: ["), ("b", "alias: Fine"), ("b", None), ("x", None), ("c", "- a\n- b"), (None, NEW)]
    assert [each if isinstance(each, str) else each["ref"] for each in home.plan_all(requests)] == [
        *("invalid_yaml", "b", "invalid_change", "not_found", "invalid_yaml", "fresh_id_6")
    ]
    assert home.plan_all([(d, "id: same"), (e, "id: same")]) == ["id_taken"] * 2


def test_an_anchor_cannot_be_moved_onto_a_secret_under_cover_of_a_batch(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- id: a\n  x: &x 1\n  y: !secret y\n- id: b\n  say: *x\n"})
    assert home.plan_all([("a", "x: 1\ny: &x !secret y"), ("b", "say: *x\nmode: queued")])[0] == "alters_other_keys"
    assert refusal(home.plan, None, "x: &x 2") == "invalid_yaml"


def test_identical_items_are_edited_in_one_batch(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- alias: A\n" * 3})
    first, _, last = (item["ref"] for item in home.items())
    edits = home.write_all(home.plan_all([(first, "alias: B"), (last, "alias: C")]))
    assert home.get() == "- alias: B\n- alias: A\n- alias: C\n"
    home.write_all(edits[::-1], "before")
    assert home.get() == "- alias: A\n" * 3


@pytest.fixture
def two_files(tmp_path):
    files = {"automations.yaml": THREE, "more.yaml": "- id: d\n"}
    home = Home(tmp_path, {"configuration.yaml": f"{USUAL}automation more: !include more.yaml", **files})
    return home, home.plan_all([("a", None), ("d", "alias: D")])


def test_one_changed_item_stops_the_whole_batch(two_files):
    home, edits = two_files
    home.put("more.yaml", "- id: d\n  alias: Mine\n")
    with pytest.raises(HomeRefusalError, match=r"more\.yaml since\. Nothing was written"):
        home.write_all(edits)
    assert home.get() == THREE


@pytest.mark.parametrize(
    ("failing", "words", "states"),
    [
        ({2}, "Nothing was written", ["before"] * 2),
        ({2, 3}, "automations.yaml could not be taken", ["after", "before"]),
    ],
)
def test_a_write_that_fails_midway_says_what_stayed(two_files, monkeypatch, failing, words, states):
    (home, edits), real, count = two_files, includes.write_utf8_file_atomic, iter(range(1, 9))

    def write(*args, **named):
        if next(count) in failing:
            raise WriteError
        real(*args, **named)

    monkeypatch.setattr(includes, "write_utf8_file_atomic", write)
    with pytest.raises(HomeRefusalError, match=words):
        home.write_all(edits)
    assert home.states(edits) == states
    home.write_all(edits[::-1], "before")
    assert home.get() == THREE


@pytest.mark.parametrize("cancelled", [False, True])
async def test_a_save_in_the_editor_waits_for_a_write(hass, home, bridge, monkeypatch, cancelled):
    assert await async_setup_component(hass, "config", {})
    locks = editor_locks(hass)
    assert len(locks) == 3
    await asyncio.to_thread(Path(hass.config.path("configuration.yaml")).write_text, "automation:\n")
    edit = await bridge.plan(kind="automation", text=NEW, new_id="fresh_id_1")
    begun, finish = threading.Event(), threading.Event()
    monkeypatch.setattr(
        f"custom_components.{includes.__name__}.write_utf8_file_atomic", lambda *_, **__: begun.set() or finish.wait(10)
    )
    request = await bridge.begin(operation="yaml_write", args={"moves": [{"sealed": edit["sealed"], "to": "after"}]})
    assert await asyncio.to_thread(begun.wait, 10)
    if cancelled:
        await bridge.socket.send_json({"type": "home_cancel", "id": request})
    await bridge.ask(command={"type": "get_config"})
    assert all(lock.locked() for lock in locks)
    finish.set()
    async with asyncio.timeout(10), locks[0]:
        assert not any(lock.locked() for lock in locks[1:])


HAND_WRITTEN = """\
# Mine
  - &base
    id: base
    alias: "Base"   # quoted
    actions: &steps [{delay: 0x10}, {delay: 1:30}]
    variables: {word: &word hello, since: 2024-01-01T10:00:00, most: .inf, lit: yes}

  - alias: No id
    description: >
      Folded
      text
    actions: *steps
    variables: {say: *word, password: hunter2, slot: !input slot}
  - id: included
    actions: !include steps.yaml
  - <<: *base
    id: merged
"""


@pytest.mark.parametrize("form", ["plain", "all"])
@pytest.mark.parametrize("saved", ["while waiting", "once applied"])
@pytest.mark.parametrize(("index", "deleted"), [(1, False), (1, True), (2, False), (2, True), (3, False), (3, True)])
def test_a_save_in_the_editor_leaves_other_edits_valid(tmp_path, form, saved, index, deleted):
    home = Home(tmp_path, {"automations.yaml": FORMS[form](HAND_WRITTEN), "steps.yaml": "- delay: 1\n"})
    item, original = home.items()[index], read(home)
    edits = home.plan_all([(item["ref"], None if deleted else item["text"] + "mode: queued\n"), (None, NEW)])
    if saved == "while waiting":
        theirs = save_in_editor(home)
        assert home.states(edits) == ["before"] * 2
        home.write_all(edits)
        changed = [] if deleted else [theirs[index] | {"mode": "queued"}]
        assert read(home)[:-1] == [*theirs[:index], *changed, *theirs[index + 1 :]]
    else:
        home.write_all(edits)
        theirs = save_in_editor(home)
        assert home.states(edits) == ["after"] * 2
    home.write_all(edits[::-1], "before")
    undone = read(home)
    # It keeps the id that the editor gave it.
    assert undone[1].pop("id", None) == (None if (index, deleted) == (1, True) else theirs[1]["id"])
    assert undone == [*original, {"id": "theirs", "alias": "Theirs"}]


def test_an_item_whose_values_the_editor_has_shared_out_can_be_undone(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- &a\n  id: a\n  actions: [{delay: 1}]\n- <<: *a\n  id: b\n  max: 1\n"})
    edit = home.write(home.plan("a", "id: a\nactions: [{delay: 1}]\nmax: 2"))
    theirs = save_in_editor(home)
    assert "*id001" in home.get()
    home.write(edit, "before")
    assert read(home) == [{"id": "a", "actions": [{"delay": 1}]}, *theirs[1:]]


@pytest.mark.parametrize(
    ("old", "new"),
    [("max: 1", "max: '1'"), ("max: 1", "max: true"), ("x: 1, y: 2", "y: 2, x: 1"), ("!secret a", "'!secret a'")],
)
def test_what_reads_differently_has_changed(tmp_path, old, new):
    original = "- id: a\n  max: 1\n  variables: {x: 1, y: 2}\n  word: !secret a\n"
    home = Home(tmp_path, {"automations.yaml": original})
    edits = [home.plan("a", None)]
    home.put("automations.yaml", "- {id: a, word: !secret a, max: 1, variables: {x: 1, y: 2}}\n")
    assert home.states(edits) == ["before"]
    home.put("automations.yaml", original.replace(old, new))
    assert home.states(edits) == ["changed"]


@pytest.mark.parametrize(
    ("kind", "original"),
    [
        ("automation", "- {id: a,   alias: 'Old', actions: [{delay: 1}]}  # Mine\n- id: b\n"),
        ("automation", "- {alias: Old, id: a, word: !secret a}\r\n"),
        ("automation", '- {"id": "a",\n   "alias": "Old"}\n'),
        ("automation", "- {alias: Old}\n"),
        ("automation", "- {id: a, alias: Old,\n   password: hunter22}\n"),
        ("script", "a: {alias: Old, sequence: []}  # Mine\n"),
        ("template", "- sensor:\n    - {name: Old, state: '1'}  # Mine\n    - {name: B, state: '2'}\n"),
    ],
)
def test_an_item_in_braces_keeps_its_bytes(tmp_path, kind, original):
    home = Home(tmp_path, {"configuration.yaml": f"{kind}: !include items.yaml", "items.yaml": original})
    item = home.items(kind)[0]
    edits = [home.plan(item["ref"], item["text"].replace("Old", "New"), kind)]
    home.write_all(edits)
    assert home.get("items.yaml") == original.replace("Old", "New")
    home.write_all(edits, "before")
    assert home.get("items.yaml") == original


def test_an_item_in_braces_keeps_its_id_and_its_secret(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- {id: a, alias: A}\n- {id: b, alias: B, password: hunter22}\n"})
    home.write(home.plan("a", "{alias: New, triggers: [{id: t}]}"))
    assert read(home)[0] == {"id": "a", "alias": "New", "triggers": [{"id": "t"}]}
    assert refusal(home.plan, "a", "{alias: 'New}") == "invalid_yaml"
    assert refusal(home.plan, "b", "{id: b, alias: New, password: [redacted]}") == "redacted_value"


def test_an_item_in_braces_keeps_the_id_that_the_editor_gave_it(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- {alias: A, max: 1}\n"})
    edits = [home.plan(home.items()[0]["ref"], "{alias: A, max: 2}")]
    given = save_in_editor(home)[0]["id"]
    home.write_all(edits)
    assert read(home)[0] == {"id": given, "alias": "A", "max": 2}


def test_an_item_that_was_edited_and_given_an_id_is_not_taken_for_deleted(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- alias: A\n  max: 1\n"})
    edits = [home.plan(home.items()[0]["ref"], None)]
    save_in_editor(home)
    home.put("automations.yaml", home.get().replace("max: 1", "max: 2"))
    assert home.states(edits) == ["changed"]


@pytest.mark.parametrize(
    ("theirs", "expected"),
    [
        ("- id: 'a'  # Mine\n  alias: A\n  max: 1\n", "- id: 'a'  # Mine\n  alias: A\n  max: 2\n"),
        ("- id: a\n  alias: A\n  max: 1  # Mine\n", "- id: a\n  alias: A\n  max: 2\n  # Mine\n"),
    ],
)
def test_a_comment_added_meanwhile_stays(tmp_path, theirs, expected):
    home = Home(tmp_path, {"automations.yaml": "- id: a\n  alias: A\n  max: 1\n"})
    edit = home.plan("a", "id: a\nalias: A\nmax: 2")
    home.put("automations.yaml", theirs)
    home.write(edit)
    assert home.get() == expected


def test_an_edit_of_comments_alone_outlasts_a_reformat(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- id: 'a'\n"})
    edits = [home.plan("a", "id: 'a'  # Why")]
    assert home.states(edits, "after") == ["before"]
    save_in_editor(home)
    assert (home.states(edits), home.states(edits, "after")) == (["before"], ["after"])
    home.write_all(edits)
    assert home.get().startswith("- id: 'a'  # Why\n")


def test_waiting_edits_of_different_items_apply_in_any_order(tmp_path):
    for seed in range(10):
        home = Home(tmp_path, {"automations.yaml": "- alias: A\n- alias: A\n  max: 1\n- max: 2\n- id: d\n"})
        texts = (None, "alias: B", "max: 3", None)
        edits = [home.plan(item["ref"], text) for item, text in zip(home.items(), texts, strict=True)]
        edits += [home.plan(None, "alias: A") for _ in range(2)]
        random.Random(seed).shuffle(edits)
        for edit in edits:
            assert home.states([edit]) == ["before"], seed
            home.write(edit)
        assert [config.get("alias") for config in read(home)] == ["B", None, "A", "A"]


def test_an_edit_sealed_by_the_first_release_is_compared_by_meaning_too(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- alias: 'A'\n"})
    stored = {"kind": "automation", "file": "automations.yaml", "section": "", "label": "name A", "index": 0}
    stored |= {"before": "- alias: 'A'\n", "after": "- alias: 'B'\n", "twins": {"before": 0, "after": 0}}
    edit = home.write({"sealed": home.files.seal.encrypt(json.dumps(stored).encode()).decode()})
    theirs = save_in_editor(home)
    home.write(edit, "before")
    assert read(home) == [theirs[0] | {"alias": "A"}, theirs[1]]


@pytest.mark.parametrize(
    "original", ["# Lights\r- id: a\r  alias: A\r- id: b\r", "# Lights\r- id: a\n  alias: A\n- id: b\r"]
)
def test_carriage_returns_end_lines_as_they_do_for_home_assistant(tmp_path, original):
    home = Home(tmp_path, {"automations.yaml": original})
    assert [(item["line"], item["config"]) for item in home.items()] == [*zip((2, 4), read(home), strict=True)]
    edit = home.write(home.plan("a", "id: a\nalias: B"))
    assert home.get() == original.replace("A", "B")
    home.write(edit, "before")
    assert home.get() == original


def test_a_deleted_item_does_not_come_back_with_another_secret(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- id: a\n  x: &x !secret one\n- id: b\n  x: *x\n"})
    edit = home.write(home.plan("b", None))
    home.put("automations.yaml", home.get().replace("one", "two"))
    assert refusal(home.write, edit, "before") == "stale"


def test_nothing_is_written_twice_or_into_brackets(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- id: a\n"})
    edit = home.plan("a", None)
    assert refusal(home.write_all, [edit, edit]) == "stale"
    home.put("automations.yaml", "[{id: a}]\n")
    assert (refusal(home.write, edit), home.get()) == ("stale", "[{id: a}]\n")


@pytest.mark.parametrize("rest", ["[]\n", "- id: b\n  alias: B\n"])
def test_an_item_that_was_deleted_since_its_edit_comes_back_with_its_id_and_secret(tmp_path, rest):
    item = "- id: a\n  alias: A\n  description: !secret greeting  # why\n"
    home = Home(tmp_path, {"automations.yaml": item})
    edit = home.write(home.plan("a", home.items()[0]["text"].replace("alias: A", "alias: Other")))
    assert home.files.revived(edit["sealed"], "before") is None
    home.put("automations.yaml", item.replace("alias: A", "alias: Theirs"))
    assert home.files.revived(edit["sealed"], "before") is None

    home.put("automations.yaml", rest)
    addition = home.write({"sealed": home.files.revived(edit["sealed"], "before")})
    assert home.get().strip() == (rest.replace("[]\n", "") + item).strip()
    home.write(addition, "before")
    assert [each["ref"] for each in home.items()] == ["b"] * ("b" in rest)
