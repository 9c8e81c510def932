"""Items in YAML files: found through includes, edited without moving another byte, and kept within bounds."""

import random
import re
from pathlib import Path

import pytest
from homeassistant.util.yaml import load_yaml
from yaml_home import FORMS, NEW, SCREEN, USUAL, Home, generated, refusal

from codex_bridge.home.files.files import Files
from codex_bridge.home.files.includes import Folder
from codex_bridge.home.files.plan import Request
from codex_bridge.home.files.source import Source
from codex_bridge.home.files.validation import judge
from codex_bridge.home.operations import HomeCall

SAMPLES = Path(__file__).parents[3] / "shared/samples/automations"
PLACES = {
    "theglus__automations.yaml": ("automations.yaml", "!include automations.yaml", 13),
    "basnijholt__light.yaml": ("automations/light.yaml", "!include_dir_merge_list automations/", 34),
    "renemarc__cct_lifx.yaml": ("automations/cct_lifx.yaml", "!include_dir_merge_list automations", 1),
    "klaasnicolaas__bathroom.yaml": (
        "automations/house/lights/bathroom.yaml",
        "!include_dir_merge_list automations",
        4,
    ),
}


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="The shared samples are not here")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("sample", PLACES)
def test_real_files_keep_every_other_byte(tmp_path, sample, form):
    file, include, count = PLACES[sample]
    original = FORMS[form]((SAMPLES / sample).read_text())
    home = Home(tmp_path, {"configuration.yaml": f"automation: {include}\n", file: original})
    items = home.items()
    assert [item["config"].keys() for item in items] == [config.keys() for config in load_yaml(tmp_path / file)]
    assert len(items) == count
    eol = re.search(r"\r\n?|\n", original)[0]
    for item in (items[0], items[len(items) // 2], items[-1]):
        edit = home.write(home.plan(item["ref"], item["text"] + "initial_state: false\n"))
        assert home.get(file).replace(f"{eol}  initial_state: false", "", 1) == original
        assert edit["afterConfig"] == {**item["config"], "initial_state": False}
        home.write(edit, "before")
        assert home.get(file) == original

        edit = home.write(home.plan(item["ref"], None))
        assert [left["text"] for left in home.items()] == [other["text"] for other in items if other is not item]
        home.write(edit, "before")
        assert home.get(file) == original
    edit = home.write(home.plan(None, NEW))
    assert load_yaml(tmp_path / file)[-1]["alias"] == "Café 🌙"
    home.write(edit, "before")
    assert home.get(file) == original


@pytest.mark.parametrize("kind", ["automation", "script"])
@pytest.mark.parametrize("inline", [True, False])
def test_any_batch_on_a_generated_file_is_undone_exactly(tmp_path, kind, inline):
    file = "configuration.yaml" if inline else "items.yaml"
    for seed in (*range(25), 67):
        rng = random.Random(seed)
        original = rng.choice([*FORMS.values()])(generated(rng, kind, inline))
        home = Home(tmp_path, {"configuration.yaml": f"{kind}: !include items.yaml", file: original})
        items = home.items(kind)
        assert len(items) == original.count("alias:"), seed
        edits, expected = [], []
        for item in items:
            text = rng.choice([None, item["text"], "mode: queued\n" + item["text"]])
            if text != item["text"]:
                edits.append(home.plan(item["ref"], text, kind))
            expected += [text] if text else []
        edits += [home.plan(None, f"alias: New {n}\n", kind) for n in range(rng.randrange(3))]
        rng.shuffle(edits)
        for edit in edits:
            home.write(edit)
        expected += [edit["after"] for edit in edits if edit["before"] is None]
        assert [item["text"] for item in home.items(kind)] == expected, seed
        for edit in reversed(edits):
            home.write(edit, "before")
        assert home.get(file) == original, seed


def test_follows_packages_and_every_kind_of_include(tmp_path):
    home = Home(
        tmp_path,
        {
            "configuration.yaml": "homeassistant:\n  packages: !include_dir_named packages\n"
            "automation own:\n  - alias: Inline\n  - !include one.yaml\nautomation more: !include_dir_list each\n"
            "script: !include_dir_named scripts\ninput_boolean: !include_dir_merge_named flags\n",
            "one.yaml": "alias: One\n",
            "each/a.yaml": "# Header\nalias: Each\n",
            "each/.hidden.yaml": "alias: Never\n",
            "scripts/bed.yaml": "sequence: []\n",
            "flags/a.yaml": "guest:\n  name: Guest\nbare:\n",
            "packages/hall.yaml": "automation: !include ../hall.yaml\ntemplate:\n  - sensor:\n      - name: T\n",
            "hall.yaml": "\n- id: hall\n  alias: Hall\n",
        },
    )
    assert [(item["file"], item["line"], item["config"]["alias"]) for item in home.items()] == [
        ("configuration.yaml", 4, "Inline"),
        ("hall.yaml", 2, "Hall"),
        ("one.yaml", 1, "One"),
        ("each/a.yaml", 2, "Each"),
    ]
    assert [item["ref"] for item in home.items("input_boolean")] == ["guest", "bare"]
    for kind in ("automation", "script", "template", "input_boolean"):
        for item in home.items(kind):
            original = home.get(item["file"])
            edit = home.write(home.plan(item["ref"], item["text"] + "icon: mdi:bed\n", kind))
            assert edit["afterConfig"] == {**item["config"], "icon": "mdi:bed"}
            home.write(edit, "before")
            assert home.get(item["file"]) == original
    assert refusal(home.plan, "bed", None, "script") == "not_editable"
    assert refusal(home.plan, None, "name: X", "scene") == "no_place"


@pytest.mark.parametrize("target", ["secrets.yaml", ".storage/x", "../out.yaml", "link.yaml", "in.yaml", "broken.yaml"])
def test_leaves_out_what_it_must_not_or_cannot_read(tmp_path, target):
    item = "- alias: private\n"
    files = {"secrets.yaml": item, ".storage/x": item, "../out.yaml": item, "broken.yaml": "- private: ["}
    home = Home(tmp_path / "config", {"configuration.yaml": f"automation: !include {target}", **files})
    (home.root / "link.yaml").symlink_to("../out.yaml")
    (home.root / "in.yaml").symlink_to("secrets.yaml")
    page = home.files.page(SCREEN, "automation")
    assert "private" not in str(page)
    assert page["problems"][0].startswith(f"{target} was left out")
    assert refusal(home.plan, None, NEW) == "no_place"


GUARDED = """\
mqtt:
  password: &pw hunter2
automation:
  - id: a
    variables: &shared
      password: "plain one"
      word: !secret word
      other: *pw
      note: known-value
  - id: b
    variables: *shared
"""


def test_secrets_stay_behind_and_survive_edit_and_undo(tmp_path):
    home = Home(tmp_path, {"configuration.yaml": GUARDED})
    first, second = home.items()
    edit = home.write(home.plan("a", first["text"] + "mode: queued\n"))
    assert home.get("configuration.yaml") == GUARDED.replace("  - id: b", "    mode: queued\n  - id: b")
    for secret in ("hunter2", "plain one", "known-value"):
        assert secret not in str([first, second, edit])
    edits = [edit, home.write(home.plan("b", None)), home.write(home.plan("a", None))]
    home.files = Files(str(tmp_path), b"key")
    for edit in reversed(edits):
        home.write(edit, "before")
    assert home.get("configuration.yaml") == GUARDED
    assert refusal(Files(str(tmp_path), b"another").write, [(edit["sealed"], "after")]) == "stale"


@pytest.mark.parametrize(
    ("ref", "text", "code"),
    [
        *((None, f"x: {tag} word", "tag_not_allowed") for tag in ("!secret", "!include", "!env_var", "!<!secret>")),
        (None, "x: !include_dir_list .\nx: 1", "tag_not_allowed"),
        (None, "message: *pw", "tag_not_allowed"),
        ("b", "message: *shared", "tag_not_allowed"),
        ("b", "message: [redacted]", "redacted_value"),
        ("a", None, "alters_other_keys"),
        ("a", "variables: &shared {}", "alters_other_keys"),
        ("b", "alias: x\rshell_command:\r  a: b\n- id: c", "invalid_yaml"),
        ("b", "alias: x\x85shell_command:\x85  a: b", "invalid_yaml"),
        (None, "", "not_one_item"),
        ("b", "id: a", "id_changed"),
        ("b", "alias: [", "invalid_yaml"),
        ("b", "variables: *shared", "no_change"),
        ("c", NEW, "not_found"),
        (None, None, "not_found"),
        ("b", '{"alias": "X"', "invalid_yaml"),
        (None, "k0: &0 [a]\n" + "".join(f"k{n + 1}: &{n + 1} [*{n}, *{n}]\n" for n in range(15)), "too_large"),
    ],
)
def test_refuses(tmp_path, ref, text, code):
    assert refusal(Home(tmp_path, {"configuration.yaml": GUARDED}).plan, ref, text) == code


@pytest.mark.parametrize(
    "text",
    [
        "id: a\nalias: X",
        "---\n- id: a\n  alias: X\n",
        "\ufeff  - alias: X\r\n    id: a\r\n\r\n",
        '{"id": "a", "alias": "X"}',
    ],
)
def test_a_new_item_gets_a_new_id_however_it_is_pasted(tmp_path, text):
    home = Home(tmp_path, {"automations.yaml": "- id: a\n"})
    (tmp_path / "automations.yaml").chmod(0o640)
    home.write(home.write(home.plan(None, text)))
    assert home.get() == "- id: a\n- id: fresh_id_1\n  alias: X\n"
    assert (tmp_path / "automations.yaml").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("key", ["id", "alias"])
@pytest.mark.parametrize("text", [None, "mode: queued"])
def test_only_a_change_to_the_item_itself_makes_an_edit_stale(tmp_path, key, text):
    original = f"- {key}: a\n- {key}: b\n  max: 1\n- {key}: c\n"
    home = Home(tmp_path, {"automations.yaml": original})
    edit = home.plan(home.items()[1]["ref"], text)
    home.put("automations.yaml", original.replace("max: 1", "max: 2"))
    assert refusal(home.write, edit) == "stale"
    home.put("automations.yaml", moved := f"# Mine\n- {key}: new\n{original}")
    home.write(home.write(edit), "before")
    assert home.get() == moved


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("automation", NEW, "triggers: []\nactions:\n- delay: soon"),
        ("script", "sequence: []", "sequence: []\nmode: sometimes"),
        ("scene", "name: A\nentities:\n  light.a: on", "name: A"),
        ("template", "sensor:\n- name: A\n  state: '{{ 1 }}'", "sensor:\n- name: A\n  state: '{{ 1'"),
        ("input_number", "min: 1\nmax: 2", "min: 2\nmax: 1"),
    ],
)
async def test_home_assistant_judges_a_proposal(hass, tmp_path, kind, good, bad):
    home = Home(tmp_path, {"configuration.yaml": f"{kind}:\n"})

    def objection(text):
        (draft,) = home.files.draft(SCREEN, [Request(kind, text, "fresh_id")])
        return judge(HomeCall(hass, None, None, SCREEN), draft)

    assert await objection(good) is None
    assert "Home Assistant does not accept this" in (await objection(bad)).message
    assert home.get("configuration.yaml") == f"{kind}:\n"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "there is no such file"),
        (b"- alias: K\xfcche", "not saved as UTF-8"),
        (b"#" * (4 * 1024 * 1024 + 1), "larger than 4 MiB"),
        (b"- alias: \x07", "a character or number that YAML does not allow"),
        (b"- alias: A\n---\n- alias: B", "a second document at line 2"),
        (b"- max: !!bool maybe", "does not fit its tag"),
        (b"[" * 200 + b"]" * 200, "too many levels"),
        (b"- &0 [a]\n" + b"".join(b"- &%d [*%d, *%d]\n" % (n + 1, n, n) for n in range(30)), "too many values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_left_out_says_why_and_costs_no_other(tmp_path, content, reason):
    includes = f"{USUAL}automation twice: !include automations.yaml\nautomation odd: !include odd.yaml\n"
    home = Home(tmp_path, {"configuration.yaml": includes, "automations.yaml": "- id: a\n"})
    if content:
        (tmp_path / "odd.yaml").write_bytes(content)
    page = home.files.page(SCREEN, "automation")
    assert [item["ref"] for item in page["items"]] == ["a"]
    assert reason in page["problems"][0]


def test_a_folder_outside_is_left_out_and_another_tag_is_not_followed(tmp_path):
    includes = "automation: !include_dir_merge_list ../out\nautomation more: !secret list\n"
    home = Home(tmp_path / "config", {"configuration.yaml": includes, "../out/a.yaml": "- id: a\n"})
    page = home.files.page(SCREEN, "automation")
    assert page["items"] == []
    assert page["problems"] == [
        "!include_dir_merge_list ../out in configuration.yaml was left out: it is outside the configuration folder."
    ]


def test_a_save_by_someone_else_or_a_file_that_has_gone_stops_a_write(tmp_path):
    home, folder = Home(tmp_path, {"automations.yaml": "- id: a\n"}), Folder(str(tmp_path))
    old = folder.read("automation")[0][-1]
    new = Source(old.file, "- id: b\n", old.role)
    home.put("automations.yaml", "- id: mine\n")
    assert (refusal(folder.swap, old, new), home.get()) == ("stale", "- id: mine\n")
    (tmp_path / "automations.yaml").unlink()
    assert refusal(folder.swap, old, new) == "file_not_saved"


def test_an_item_without_an_id_is_found_by_its_content(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- alias: A\n- id: b\n"})
    ref = home.items()[0]["ref"]
    home.put("automations.yaml", "- id: b\n- alias: A\n")
    assert home.plan(ref, None)["line"] == 2
    assert refusal(home.plan, ref, "id: b\nalias: A") == "id_taken"
    home.put("automations.yaml", "- id: b\n- alias: Edited\n")
    assert refusal(home.plan, ref, None) == "stale"


def test_a_new_script_gets_a_free_name_that_yaml_reads_as_one(tmp_path):
    home = Home(tmp_path, {"configuration.yaml": "script:\n  bed:\n    sequence: []\n"})
    for alias in ("Bed", "'On'"):
        home.write(home.plan(None, f"alias: {alias}", "script"))
    assert [*load_yaml(tmp_path / "configuration.yaml")["script"]] == ["bed", "bed_2", "on"]


def test_a_merge_key_is_read_as_home_assistant_reads_it(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- &a\n  id: a\n  mode: queued\n- <<: *a\n  id: b\n"})
    assert [item["config"] for item in home.items()] == load_yaml(tmp_path / "automations.yaml")


def test_a_leading_comment_keeps_a_line_of_its_own(tmp_path):
    home = Home(tmp_path, {"automations.yaml": "- id: a\n"})
    home.write(home.plan("a", "# Why\nid: a"))
    assert home.get() == "-\n  # Why\n  id: a\n"


def test_a_key_of_several_lines_is_masked_line_for_line_and_survives_an_edit(tmp_path):
    lines = ["-----BEGIN PRIVATE " + "KEY-----", "c2VjcmV0IGJ5dGVz", "-----END PRIVATE " + "KEY-----"]
    original = "- id: a\n  description: |\n" + "".join(f"    {line}\n" for line in lines)
    home = Home(tmp_path, {"automations.yaml": original})
    (item,) = home.items()
    assert item["text"] == "id: a\ndescription: |\n" + "  [redacted]\n" * 3
    home.write(home.plan("a", item["text"] + "mode: queued"))
    assert home.get() == original + "  mode: queued\n"
