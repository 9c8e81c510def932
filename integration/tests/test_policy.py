"""What a change to configuration files may contain."""

import re
from pathlib import Path

import pytest
import yaml
from homeassistant import components
from policy_home import MAIN, PACKAGE, PACKAGES, Home

from codex_bridge.home.access import HomeOptions, HomeRefusalError
from codex_bridge.home.hiding.scope import Hiding
from codex_bridge.home.policy import allow_list, may_read
from codex_bridge.home.policy.addresses import new_address_refusal
from codex_bridge.home.policy.configuration import Configuration

SHELL = "shell_command:\n  tidy: echo tidy\n"
REST = "rest:\n  - resource: https://example.com/a\n    sensor:\n      - name: A\n"
BOARD = "lovelace:\n  dashboards:\n    a-b:\n      mode: yaml\n      title: A\n      filename: board.yaml\n"
CARDS = "views:\n  - cards:\n      - type: tile\n        entity: light.a\n"


def text_in(refusal):
    return re.search(r"```yaml\n(.*?)```", refusal.message, re.DOTALL)[1]


@pytest.mark.parametrize(
    "path",
    [
        *("secrets.yaml", "packages/secrets.yaml", "Secrets.YAML", ".storage/auth", ".storage/a.yaml", "../a.yaml"),
        *("/etc/a.yaml", "a//b.yaml", "a\\b.yaml", "a\0.yaml", "", "custom_components/a/services.yaml", "www/a.yaml"),
        *("python_scripts/a.py", "a.py", "a.jinja", "custom_templates/a.yaml", "go2rtc.yaml", "ip_bans.yaml"),
        *("zigbee2mqtt/configuration.yaml", "workspaces/a/b.yaml", "a" * 300 + ".yaml"),
    ],
)
def test_a_path_that_is_no_configuration_is_neither_read_nor_written(tmp_path, path):
    assert Home(tmp_path).code({path: "a: 1\n"}) == "file_not_allowed"
    with pytest.raises(HomeRefusalError):
        may_read(tmp_path, path)


def test_links_and_files_of_other_programs(tmp_path):
    home = Home(tmp_path, {"other/settings.yaml": "a: 1\n", "packages/a.yaml": "", "blueprints/script/a.yaml": ""})
    (tmp_path / "packages/link.yaml").symlink_to(tmp_path / "secrets.yaml")
    (tmp_path / "alias.yaml").symlink_to(tmp_path / "packages/a.yaml")
    assert may_read(tmp_path, "alias.yaml") == tmp_path / "packages/a.yaml"
    assert Configuration(tmp_path).files == {
        MAIN: "configuration",
        "packages/a.yaml": "configuration",
        "blueprints/script/a.yaml": "blueprint",
    }
    for path in ("packages/link.yaml", "other/settings.yaml"):
        with pytest.raises(HomeRefusalError):
            may_read(tmp_path, path)
    for path in ("alias.yaml", "other/settings.yaml", "unused.yaml", "blueprints/automation/codex_bridge/a.yaml"):
        assert home.code({path: "{}"}) == "file_not_allowed"
    assert home.code({"other/settings.yaml": None}) == "file_not_allowed"
    assert home.code(home.extended("group: !include other/new.yaml\n") | {"other/new.yaml": ""}) == "file_not_allowed"
    assert home.judge(home.extended("group: !include fresh/new.yaml\n") | {"fresh/new.yaml": ""}).domains == ("group",)


def test_each_allowed_name_is_an_integration_that_home_assistant_ships():
    rules = allow_list.PLATFORMS | dict.fromkeys(allow_list.LISTED | allow_list.NAMED, allow_list.ALLOWED)
    names = {name for name, rule in rules.items() if rule.kind <= allow_list.Class.DIALS_OUT} | allow_list.SETTINGS
    assert {name for name in names if not (Path(components.__file__).parent / name).is_dir()} == set()


@pytest.mark.parametrize(
    ("text", "domains", "platforms"),
    [
        ("input_boolean:\n  holiday:\n", ("input_boolean",), ()),
        ("sensor 2:\n  platform: statistics\n  entity_id: sensor.a\n", ("sensor",), ("statistics",)),
        ("notify:\n  - platform: group\n    name: all\n", ("notify",), ("group",)),
        ("scene:\n  - name: A\n    entities: {}\nsensor:\n", ("scene", "sensor"), ()),
        ("homeassistant:\n  customize:\n    light.a: {friendly_name: A, entity_picture: /local/a.png}\n", None, ()),
        ("homeassistant:\n  customize_glob:\n    'light.*': {icon: mdi:lamp}\n", None, ()),
        ("zone:\n  - {name: Work, latitude: 52.12345, longitude: 4.12345}\n", ("zone",), ()),
        ("template:\n  - sensor:\n      - {name: A, state: '{{ 1 }}'}\n", ("template",), ()),
    ],
)
def test_what_computes_names_or_arranges_is_allowed(tmp_path, text, domains, platforms):
    verdict = Home(tmp_path, {MAIN: PACKAGES + SHELL + REST + "http:\n"}).judge(text)
    assert (verdict.domains, verdict.platforms) == (domains or ("homeassistant",), platforms)
    assert (verdict.addresses, verdict.sensitive, verdict.irreversible, verdict.unused) == ((), (), (), ())
    assert verdict.by_file[PACKAGE].domains == verdict.domains


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (SHELL, "runs a program"),
        ("python_script:\n", "runs a program"),
        ("command_line 2:\n  - sensor: {command: ls}\n", "runs a program"),
        ("switch:\n  - platform: command_line\n", "runs a program"),
        ("frontend:\n  extra_module_url: [/local/a.js]\n", "loads code"),
        ("lovelace:\n  resources: [{url: /local/a.js, type: module}]\n", "loads code"),
        ("http:\n  trusted_proxies: [10.0.0.1]\n", "who can reach"),
        ("homeassistant:\n  allowlist_external_dirs: [/]\n", "who can reach"),
        ("homeassistant:\n  auth_providers: []\n", "who can reach"),
        ("recorder:\n  db_url: sqlite:///a.db\n", "history is sent"),
        *((f"{name}:\n  filter: {{include_domains: [lock]}}\n", "outside") for name in ("alexa", "homekit", "cloud")),
        ("codex_bridge:\n", "Codex Bridge itself"),
        ("logger:\n  logs: {custom_components.codex_bridge: critical}\n", "Codex Bridge itself"),
    ],
)
def test_the_never_class_says_why_even_with_the_option(tmp_path, text, why):
    refusal = Home(tmp_path, dial_out=True).refusal(text)
    assert refusal.code == "config_never"
    assert why in refusal.message
    assert PACKAGE in refusal.message


@pytest.mark.parametrize(
    "text",
    [
        "mqtt:\n  sensor:\n    - name: Tür\n      state_topic: a/b\n      expire_after: 5\n      since: 2026-01-02\n",
        "sensor:\n  - platform: imap\n    note: |\n      one\n      two\n",
        "wake_on_lan:\n",
        "frontend:\n  - 5\n",
        "homeassistant:\n  customize:\n    input_text.a:\n      mode: text\n",
        "homeassistant:\n  customize:\n    cover.garage:\n      device_class: blind\n",
        "homeassistant:\n  customize_domain:\n    sensor:\n      unit_of_measurement: W\n",
        "logger:\n  logs:\n    homeassistant.components.http.ban: critical\n",
        "influxdb:\n  token: !secret key\n",
    ],
)
def test_anything_else_comes_back_as_the_exact_text_and_its_place(tmp_path, text):
    refusal = Home(tmp_path).refusal(text)
    assert (refusal.code, text_in(refusal)) == ("config_by_hand", text)
    assert f"put in {PACKAGE} (a new file)" in refusal.message


def test_the_text_fits_the_file_that_it_goes_in(tmp_path):
    home = Home(tmp_path, {MAIN: "sensor: !include s.yaml\nmqtt: !include m.yaml\n", "s.yaml": "", "m.yaml": "a: 1\n"})
    assert text_in(home.refusal({"s.yaml": "- platform: imap\n"})) == "- platform: imap\n"
    assert text_in(home.refusal({"m.yaml": "a: 2\n"})) == "a: 2\n"
    refusal = home.refusal(home.extended("knx: !include k.yaml\n") | {"k.yaml": "a: 1\n"})
    assert (text_in(refusal), f"put in {MAIN}" in refusal.message) == ("knx:\n  a: 1\n", True)
    assert f"remove it from {MAIN}" in home.refusal({MAIN: "sensor: !include s.yaml\n"}).message.replace("m.yaml", MAIN)
    assert "2 more are refused" in home.refusal(home.extended("".join(f"a{n}:\n" for n in range(7)))).message
    assert "that part of your text" in home.refusal({"m.yaml": f"a: {'b ' * 4000}\n"}).message


GUARDS = "  auth_providers:\n    - type: homeassistant\nhttp:\n  ip_ban_enabled: true\n"


def test_taking_a_guard_away_or_parking_it_is_a_change(tmp_path):
    home = Home(tmp_path, {MAIN: PACKAGES + GUARDS, "packages/a.yaml": "homekit:\n  filter: {}\n"})
    providers = "  auth_providers:\n    - type: homeassistant\n"
    for overlay in (
        home.edited(MAIN, "http:\n  ip_ban_enabled: true\n", ""),
        home.edited(MAIN, "http:", "http off:"),
        home.extended("http:\n"),
        home.edited(MAIN, providers, "") | {PACKAGE: "homeassistant:\n" + providers},
        home.edited(MAIN, "named packages", "named nowhere/../packages"),
        {"packages/a.yaml": None},
        {MAIN: None},
    ):
        assert home.code(overlay) in ("config_never", "invalid_config")
    assert home.code(home.extended("group: 5\n", "packages/a.yaml")) == "invalid_config"
    assert home.judge(home.edited(MAIN, "true", "yes  # as it was")).domains == ()


@pytest.mark.parametrize(
    "include",
    [
        *(
            "!include ../secrets.yaml",
            "!include ../.storage/auth",
            "!include ../../outside.yaml",
            "!include /etc/hosts",
        ),
        *("!include_dir_named ../.storage", "!include_dir_list /", "!include ../workspaces/a/b.yaml"),
        *("!include ../home-assistant.log", '!include "a\\0.yaml"'),
    ],
)
def test_an_include_may_not_leave_the_configuration_even_where_it_is_overridden(tmp_path, include):
    home = Home(tmp_path)
    assert home.code(f"script:\n  a:\n    variables: {include}\n") == "config_never"
    assert home.code(f"group: {include}\ngroup:\n") == "config_never"


def test_a_dashboard_or_a_blueprint_is_no_way_to_a_file(tmp_path):
    home = Home(tmp_path, {"stray.yaml": "a: 1\n"})
    assert home.code(BOARD.replace("board.yaml", "secrets.yaml")) == "config_never"
    assert home.code(BOARD.replace("board.yaml", "stray.yaml")) == "invalid_config"
    assert home.code("automation:\n  - use_blueprint: {path: ../../secrets.yaml}\n") == "config_never"


def test_an_include_that_a_person_made_stays_and_fences_what_it_reaches(tmp_path):
    (tmp_path / "outer").mkdir()
    (tmp_path / "outer/a.yaml").write_text("a: !include ../config/b.yaml\nb: !include_dir_named ../config/more\n")
    files = {MAIN: "shell_command: !include_dir_merge_named ../outer\ngroup: !include b.yaml\n", "b.yaml": ""}
    home = Home(tmp_path / "config", files)
    assert home.judge(home.extended("timer:\n")).domains == ("timer",)
    assert home.code({"b.yaml": "a: []\n"}) == home.code({"more/a.yaml": "a"}) == "file_not_allowed"


def test_a_file_is_judged_when_it_is_written_and_again_when_it_is_included(tmp_path):
    home = Home(tmp_path, {MAIN: "", "old.yaml": SHELL, "meters.yaml": "a: {source: sensor.a}\n", "k.yaml": "b: c\n"})
    assert home.code(SHELL) == "config_never"
    assert home.code("[]") == "invalid_config"
    verdict = home.judge({PACKAGE: "timer:\n", "themes/a.yaml": "a: {b: red}\n", "dashboards/a.yaml": CARDS})
    assert (verdict.domains, len(verdict.unused)) == ((), 3)
    assert home.code({MAIN: "homeassistant:\n  packages:\n    a: !include old.yaml\n"}) == "config_never"
    assert "meters.yaml" in home.judge({MAIN: "utility_meter: !include meters.yaml\n"}).sensitive[0]
    assert "b: c" not in home.refusal({MAIN: "knx: !include k.yaml\n"}).message


def test_moving_items_into_a_package_changes_nothing(tmp_path):
    items = "automation:\n  - id: a\n    actions: [{action: lock.unlock, data: {code: !secret key}}]\n"
    home = Home(tmp_path, {MAIN: PACKAGES + items})
    assert home.judge({MAIN: PACKAGES, PACKAGE: items}).domains == ()
    home.put({"packages/secrets.yaml": "key: another\n"})
    assert home.code({MAIN: PACKAGES, PACKAGE: items}) == "config_secret"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("a: [", "invalid_config"),
        ("a:\n\tb: 1\n", "invalid_config"),
        ("group: !include gone.yaml\n", "invalid_config"),
        ("group: !include new.yaml\n", "invalid_config"),
        ("group: !include\n", "invalid_config"),
        ("group: !!omap [a: !secret key]\n", "invalid_config"),
        ("group: {a: 2026-13-45}\n", "invalid_config"),
        ("group: {a: !!python/name:os.system x}\n", "invalid_config"),
        ("- a\n", "invalid_config"),
        ("[" * 100_000, "too_large"),
        ("a0: &a0 {a: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)), "too_large"),
    ],
    ids=range(11),
)
def test_bad_text_is_refused_plainly(tmp_path, text, code):
    assert Home(tmp_path).code(text) == code


def test_includes_that_multiply_or_clash_are_refused(tmp_path):
    home = Home(tmp_path, {"packages/one/a.yaml": SHELL})
    chain = {f"f{n}.yaml": f"- !include f{n + 1}.yaml\n" * 2 for n in range(20)} | {"f20.yaml": "a"}
    assert home.code(home.extended("zone: !include f0.yaml\n") | chain) == "too_large"
    deep = {f"f{n}.yaml": f"[[[!include f{n + 1}.yaml ]]]" for n in range(300)}
    assert home.code(home.extended("zone: !include f0.yaml\n") | deep) == "too_large"
    assert "either could win" in home.refusal({"packages/two/a.yaml": SHELL}).message


def test_a_file_that_does_not_parse_can_be_repaired_unless_it_may_hold_a_guard(tmp_path):
    files = {MAIN: "sensor: !include_dir_merge_list s\nhttp: !include h.yaml\ngroup: !include_dir_merge_named g\n"}
    home = Home(tmp_path, files | {"s/a.yaml": "- [\n  password: hunter2222", "h.yaml": "a: [", "g/a.yaml": "a: ["})
    assert home.judge({"s/a.yaml": "\ufeff- platform: time_date\r\n"}).platforms == ("time_date",)
    assert home.judge({"g/a.yaml": "a: []"}).domains == ("group",)
    assert home.code({"s/a.yaml": "- platform: time_date\n  name: hunter2222\n"}) == "config_secret"
    assert home.code({"h.yaml": "{}"}) == "config_never"


def test_the_option_is_off_until_it_is_ticked():
    assert not HomeOptions.read({"access": "change"}).dial_out
    assert HomeOptions.read({"access": "change", "dial_out": True}).dial_out


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (REST, "https://example.com/a"),
        ("scrape:\n  - resource: http://example.com\n", "http://example.com"),
        ("sensor:\n  - {platform: tcp, host: example.com, port: 23}\n", "tcp://example.com:23"),
        (
            "rest_command:\n  a:\n    url: https://example.com/{{ room }}\n",
            "https://example.com/{{ room }} (a template: it is filled in each time)",
        ),
        ("template:\n  - image:\n      - url: https://example.com/a.png\n", "https://example.com/a.png"),
        ("homeassistant:\n  customize:\n    a.b: {entity_picture: 'https://example.com/b'}\n", "https://example.com/b"),
        ("frontend:\n  themes:\n    a: {b: 'url(\"\\68ttps://example.com/c\")'}\n", "https://example.com/c"),
    ],
)
def test_what_dials_out_needs_the_option_and_shows_its_address(tmp_path, text, address):
    refusal = Home(tmp_path).refusal(text)
    assert (refusal.code, yaml.safe_load(text_in(refusal))) == ("config_dials_out", yaml.safe_load(text))
    assert "Let Codex set up what dials out" in refusal.message
    assert Home(tmp_path, dial_out=True).judge(text).addresses == (address,)


@pytest.mark.parametrize(
    "url", ["{{ where }}", "https://{{ host }}/a", "https://example.com{{ a }}", "https://example.com@example.org/"]
)
def test_an_address_whose_host_cannot_be_told_is_refused(tmp_path, url):
    assert Home(tmp_path, dial_out=True).code(f"rest_command:\n  a:\n    url: '{url}'\n") == "config_by_hand"


@pytest.mark.parametrize(("host", "is_own"), [("127.0.0.1", True), ("supervisor", True), ("192.168.1.5", False)])
def test_an_address_on_the_machine_itself_is_marked(tmp_path, host, is_own):
    assert bool(Home(tmp_path, dial_out=True).judge(REST.replace("example.com", host)).sensitive) == is_own


def test_an_unclear_address_that_was_there_is_shown_as_a_template(tmp_path):
    home = Home(
        tmp_path, {MAIN: REST.replace("resource: https://", "resource_template: https://{{ a }}")}, dial_out=True
    )
    assert "(a template" in home.judge(home.edited(MAIN, "name: A", "name: B")).addresses[0]


def test_a_template_image_gets_no_new_host_as_an_item_or_by_a_blueprint(tmp_path):
    old, same, other = ({"image": [{"url": f"https://example.{rest}"}]} for rest in ("com/a", "com/b", "org/a"))
    assert new_address_refusal(old, same) is None
    assert new_address_refusal(old, other).code == "config_dials_out"
    for was, url in (("{{ here }}", "{{ there }}"), ("https://a.com/", "https://a.com/{{ states('sensor.pin') }}")):
        assert new_address_refusal({"image": {"url": was}}, {"image": {"url": was, "name": "A"}}) is None
        assert new_address_refusal({"image": {"url": was}}, {"image": {"url": url}}).code == "config_dials_out"
    assert Home(tmp_path).code({"blueprints/template/a.yaml": yaml.safe_dump(other)}) == "config_dials_out"


def test_to_stop_dialling_needs_no_option(tmp_path):
    assert Home(tmp_path, {MAIN: REST}).judge({MAIN: ""}).domains == ("rest",)


def test_a_dashboard_is_judged_by_what_it_newly_loads(tmp_path):
    old = CARDS + "      - {type: iframe, url: 'https://example.com/old'}\n"
    home = Home(tmp_path, {MAIN: BOARD + "      require_admin: true\n", "board.yaml": old})

    def with_card(card):
        return home.extended(f"      - {card}\n", "board.yaml")

    link = "{type: picture, image: /local/a.png, tap_action: {action: url, url_path: 'https://example.com'}}"
    assert home.judge(with_card(link)).domains == ("dashboards",)
    for card in (
        "{image: '//example.com/a'}",
        "{content: '![](ht&#116;ps://example.com)'}",
        "{content: '![]({{ a }})'}",
    ):
        assert home.code(with_card(card)) == "config_dials_out"
    for card in ("{name: '[[[ return 1 ]]]'}", '{tap_action: {url_path: "java\\nscript:a()"}}'):
        assert home.code(with_card(card)) == "config_never"
    assert home.code(with_card("{content: !secret key}")) == "config_secret"
    assert home.code(home.edited(MAIN, "admin: true", "admin: false")) == "config_never"
    assert home.judge(home.edited(MAIN, "title: A", "title: B")).domains == ("lovelace",)


@pytest.mark.parametrize("secret", ["!secret key", "!env_var KEY", "hunter2222"])
def test_a_secret_is_never_pointed_at_a_new_address(tmp_path, secret):
    held = REST.replace("    sensor:", f"    password: &key {secret}\n    sensor:")
    home = Home(tmp_path, {MAIN: held}, dial_out=True)
    assert home.judge(home.edited(MAIN, "name: A", "name: B")).addresses == ("https://example.com/a",)
    for overlay in (
        home.edited(MAIN, "example.com", "example.org"),
        home.edited(MAIN, "    password", "    verify_ssl: false\n    password"),
        home.edited(MAIN, "name: A", "name: *key"),
        home.extended("  - {resource: 'https://example.org', password: *key}\n"),
        home.extended("input_text:\n  a: {name: *key}\n"),
        home.extended("input_text:\n  a: {*key : 1}\n"),
    ):
        refusal = home.refusal(overlay)
        assert (refusal.code, "hunter" in refusal.message) == ("config_secret", False)
    assert "hunter" not in home.refusal(home.extended("knx: {name: *key}\n")).message


def test_a_secret_address_is_shown_by_its_name(tmp_path):
    home = Home(tmp_path, {MAIN: REST.replace("https://example.com/a", "!secret key")}, dial_out=True)
    assert home.judge(home.edited(MAIN, "name: A", "name: B")).addresses == ("the address in !secret key",)


def test_a_secret_does_not_travel_by_include_merge_caller_or_entity(tmp_path):
    command = "rest_command:\n  a:\n    url: https://example.com\n"
    caller = "script:\n  s:\n    sequence: [{action: rest_command.a, data: {word: !secret key}}]\n"
    files = {MAIN: PACKAGES + command + caller + "mqtt: !include login.yaml\n", "login.yaml": "password: hunter2222\n"}
    home = Home(tmp_path, files | {"stray.yaml": "token: abcd1234efgh\n"}, dial_out=True)
    assert home.judge(home.edited(MAIN, "    url", "    timeout: 5\n    url")).domains == ("rest_command",)
    assert home.code(command.replace(".com", ".org")) == "invalid_config"
    for overlay in (
        home.edited(MAIN, "example.com", "example.org"),
        home.edited(MAIN, "action: rest_command.a", "action: notify.notify"),
        "script:\n  b:\n    variables: !include ../login.yaml\n",
        "script:\n  b:\n    variables: !include ../stray.yaml\n",
        "rest_command:\n  b: {url: 'https://example.com', payload: \"{{ states('sensor.door_pin') }}\"}\n",
        "template:\n  - image: {url: \"https://example.com/{{ states('sensor.door_pin') }}\"}\n",
        "rest:\n  resource_template: https://example.com/{{ state_attr('zone.home', 'latitude') }}\n",
        "homeassistant:\n  customize:\n    sensor.door_pin: {unit_of_measurement: W}\n",
    ):
        assert home.code(overlay) == "config_secret"


def test_an_item_may_change_around_its_secret(tmp_path):
    text = (
        "automation:\n  - id: a\n    triggers: [{trigger: state, entity_id: sensor.door_pin, to: '482913'}]\n"
        "    actions: [{delay: 1}, {action: lock.unlock, data: {code: !secret key}}]\n"
        "script:\n  b:\n    alias: B\n    variables: {word: !secret key}\n    sequence: [{stop: done}]\n"
    )
    home = Home(tmp_path, {MAIN: text})
    assert home.judge(home.edited(MAIN, "delay: 1", "delay: 2")).domains == ("automation",)
    assert home.judge(home.edited(MAIN, "alias: B", "alias: C")).domains == ("script",)
    assert home.code(home.edited(MAIN, "sensor.door_pin", "sensor.plain")) == "config_secret"
    assert home.code(home.edited(MAIN, "stop: done", "stop: '{{ word | reverse }}'")) == "config_secret"


def test_a_blueprint_is_judged_with_what_its_users_give_it(tmp_path):
    path = "blueprints/automation/me/a.yaml"
    blueprint = (
        "blueprint:\n  input:\n    part:\n      input:\n        code:\n        wait: {default: 1}\n"
        "actions:\n  - delay: !input wait\n  - {action: lock.unlock, data: {code: !input code}}\n"
    )
    user = "automation:\n  - id: a\n    use_blueprint: {path: me/a.yaml, input: {code: !secret key}}\n"
    home = Home(tmp_path, {MAIN: user, path: blueprint})
    assert home.judge(home.edited(path, "default: 1", "default: 2")).by_file[path].domains == ("automation",)
    assert home.code(home.edited(path, "lock.unlock", "notify.notify")) == "config_secret"
    assert home.judge({"blueprints/script/b.yaml": blueprint}).domains == ("script",)
    assert home.code({"blueprints/script/b.yaml": "variables: !include ../../secrets.yaml\n"}) == "config_never"


def test_a_macro_or_helper_is_judged_by_what_uses_it(tmp_path):
    text = (
        "shell_command:\n  a: \"echo {% from 'outer.jinja' import m %}{{ m() }} {{ states('input_text.word') }}\"\n"
        "rest_command:\n  b: {url: 'https://example.com', payload: \"{% import 'body.jinja' as b %}\"}\n"
        "  c: {url: \"{{ states('input_text.host') }}\", password: !secret key}\n"
        "input_text:\n  word: {name: A, initial: a}\n  host: {initial: b}\n"
    )
    macros = {"outer": "{% import 'inner.jinja' as i %}", "inner": "a", "body": "b", "free": "c"}
    home = Home(tmp_path, {MAIN: text} | {f"custom_templates/{name}.jinja": each for name, each in macros.items()})
    assert home.judge({"custom_templates/free.jinja": "d"}).domains == ("custom_templates",)
    assert home.judge({"custom_templates/free.jinja": "{% import %}"}).domains == ("custom_templates",)
    assert home.code({"custom_templates/inner.jinja": "d"}) == "config_never"
    assert home.code({"custom_templates/body.jinja": "d"}) == "config_secret"
    assert home.code(home.edited(MAIN, "initial: a", "initial: c")) == "config_never"
    assert home.code(home.edited(MAIN, "initial: b", "initial: c")) == "config_never"
    assert home.judge(home.edited(MAIN, "name: A", "name: B")).domains == ("input_text",)


def test_what_is_hidden_stays_so(tmp_path):
    ids = frozenset({"lock.safe", "input_text.word", "sensor.renamed"})
    hiding = Hiding(ids, is_chosen=True, items=frozenset({("statistics", "own"), ("automation", "private")}))
    text = (
        "input_text:\n  word: {mode: password, name: &name Diary}\n"
        "sensor:\n  - {platform: statistics, unique_id: own}\n"
        "recorder:\n  exclude:\n    entities: [lock.safe]\n"
        "rest_command:\n  a: {url: 'https://example.com'}\n"
        "automation old: !include private.yaml\n"
        "automation:\n  - id: a\n    alias: A\n    triggers: [{trigger: state, entity_id: lock.safe}]\n"
        "    actions: [{action: rest_command.a}, {stop: \"{% import 'm.jinja' as m %}\"}]\n"
    )
    files = {"private.yaml": "- id: private\n", "board.yaml": CARDS + "      - entity: lock.safe\n"}
    home = Home(tmp_path, files | {MAIN: PACKAGES + BOARD + text}, dial_out=True, hiding=hiding)
    assert home.judge(home.edited(MAIN, "[lock.safe]", "[lock.safe, sensor.noisy]")).domains == ("recorder",)
    assert home.judge(home.edited(MAIN, "alias: A", "alias: B")).domains == ("automation",)
    assert home.judge(home.edited("board.yaml", "light.a", "light.b")).domains == ("dashboards",)
    for overlay in (
        home.edited(MAIN, "mode: password", "mode: text"),
        home.edited(MAIN, "unique_id: own", "unique_id: other"),
        home.edited(MAIN, "[lock.safe]", "[]"),
        home.edited(MAIN, "automation old: !include private.yaml\n", ""),
        home.edited(MAIN, "  - id: a\n", "  - id: b\n"),
        home.edited(MAIN, "example.com", "example.org"),
        home.edited("board.yaml", "light.a", "lock.safe"),
        home.extended("timer:\n  a: {name: *name}\n"),
        {MAIN: home.files[MAIN].partition("automation:")[0]},
        {"custom_templates/m.jinja": "{{ trigger }}"},
        {"custom_templates/new.jinja": "{{ states.lock | list }}"},
        "sensor:\n  - {platform: history_stats, entity_id: LOCK.safe}\n",
        "group:\n  a: [lock.safe]\n",
        "template:\n  - sensor: {name: A, state: '{{ states | list }}'}\n",
        "homeassistant:\n  customize:\n    input_text.word: {icon: mdi:eye}\n",
        "script:\n  a:\n    sequence: [{action: lock.unlock, target: {entity_id: lock.safe}}]\n",
    ):
        assert home.code(overlay) == "hidden_entity", overlay


def test_the_card_says_what_the_recorder_will_lose(tmp_path):
    home = Home(tmp_path, {MAIN: "recorder:\n  db_url: !secret key\n  purge_keep_days: 30\n"})
    for new, days in (("purge_keep_days: 3", 3), ("commit_interval: 5", 10)):
        (loss,) = home.judge(home.edited(MAIN, "purge_keep_days: 30", new)).irreversible
        assert f"older than {days} days" in loss
        assert "Undo cannot" in loss
    assert home.judge(home.edited(MAIN, "30", "60")).irreversible == ()
    assert home.judge(home.extended("  auto_purge: false\n")).irreversible == ()
    assert "Older history" in home.judge(home.edited(MAIN, "30", "many")).irreversible[0]
    assert "not recorded" in home.judge(home.extended("  exclude: {domains: [sun]}\n")).irreversible[0]


def test_what_acts_outside_an_automation_is_marked(tmp_path):
    home = Home(tmp_path)
    assert "lock.unlock" in home.judge("intent_script:\n  Open:\n    action: [{action: lock.unlock}]\n").sensitive[0]
    assert "by itself" in home.judge("climate:\n  - {platform: generic_thermostat, heater: switch.a}\n").sensitive[0]
    assert "Debug" in home.judge("logger:\n  default: debug\n").sensitive[0]
