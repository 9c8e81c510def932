"""The twin's time, in the real process."""

from datetime import datetime

import pytest
from twin_process import NOW, TwinProcess, automation, said, say, world

HOUR = 3600
SPRING, AUTUMN = "2026-03-29T00:00:00", "2026-10-25T00:00:00"
TIME = say("at {{ now().strftime('%d %H:%M%z') }}")


@pytest.fixture(scope="module")
def twin():
    with TwinProcess() as twin:
        yield twin


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (SPRING, [(25.5 * HOUR, "at 30 02:30+0200")]),
        (AUTUMN, [(2.5 * HOUR, "at 25 02:30+0200"), (3.5 * HOUR, "at 25 02:30+0100")]),
    ],
)
def test_half_past_two_on_the_night_that_the_clocks_change(twin, start, expected):
    subject = automation(triggers=[{"trigger": "time", "at": "02:30"}], actions=[TIME])
    assert said(twin.play(subject, start=start, seconds=26 * HOUR)) == expected


@pytest.mark.parametrize(("start", "expected"), [(SPRING, "at 29 04:00+0200"), (AUTUMN, "at 25 02:00+0100")])
def test_a_delay_counts_real_hours(twin, start, expected):
    subject = automation(triggers=[{"trigger": "time", "at": "01:00"}], actions=[{"delay": 2 * HOUR}, TIME])
    assert said(twin.play(subject, start=start, seconds=5 * HOUR)) == [(3 * HOUR, expected)]


@pytest.mark.parametrize(
    ("start", "times", "hours"),
    [
        ("23:00", ["23:30", "7:00", "2026-06-11T08:00:00+00:00"], [0.5, 8, 11]),
        (SPRING, ["02:30", "04:00"], [2.5, 3]),
        (AUTUMN, ["02:45", "02:15", "04:00"], [2.75, 3.25, 5]),
    ],
)
def test_a_step_comes_at_the_next_such_time_of_day(twin, start, times, hours):
    subject = automation(triggers=[{"trigger": "event", "event_type": "go"}], actions=[TIME])
    played = twin.play(subject, start=start, steps=[{"at": at, "event": "go"} for at in times], seconds=12 * HOUR)
    assert [at / HOUR for at, _ in said(played)] == hours


@pytest.mark.parametrize(
    "reading",
    [
        "now()",
        "utcnow() | as_local",
        "now().now()",
        "now().today()",
        "now().utcnow() + timedelta(hours=1)",
        "now().date().today() ~ ' 07:01'",
        "now().fromtimestamp(now().timestamp())",
        "today_at('07:01')",
        "states.sensor.a.last_changed | as_local",
        "trigger.event.time_fired | as_local",
        "states('sensor.date') ~ ' ' ~ states('sensor.time')",
        "state_attr(this.entity_id, 'last_triggered') | as_local",
    ],
)
def test_every_way_to_read_the_time(twin, reading):
    played = twin.play(
        automation(triggers=[{"trigger": "event", "event_type": "go"}], actions=[say(f"at {{{{ {reading} }}}}")]),
        home=world(states={"sensor.time": {"state": "12:00"}, "sensor.date": {"state": "2026-06-10"}}),
        start="2031-01-05T07:00:00",
        steps=[{"after_seconds": 61, "entity_id": "sensor.a", "state": "1"}, {"after_seconds": 61, "event": "go"}],
        seconds=90,
    )
    assert [message[:19] for _, message in said(played)] == ["at 2031-01-05 07:01"]


def test_patterns_and_templates_follow_the_clock(twin):
    triggers = [
        {"trigger": "time_pattern", "minutes": "/20"},
        {"trigger": "template", "value_template": "{{ now().minute == 7 }}"},
    ]
    played = twin.play(automation(triggers=triggers, actions=[TIME]), start="12:01", seconds=59 * 60)
    assert [at / 60 for at, _ in said(played)] == [6, 19, 39, 59]


def test_the_sun_rises_and_sets_as_in_the_almanac(twin):
    triggers = [
        {"trigger": "sun", "event": "sunrise", "offset": 300},
        {"trigger": "sun", "event": "sunset"},
    ]
    played = twin.play(automation(triggers=triggers, actions=[TIME]), start="2026-06-21T00:00:00", seconds=24 * HOUR)
    # In Berlin on the longest day, 04:43 and 21:33.
    assert [at / 60 for at, _ in said(played)] == pytest.approx([4 * 60 + 48, 21 * 60 + 33], abs=1)
    assert [run["sun_up"] for run in played["runs"]] == [True, False]
    assert datetime.fromisoformat(played["started_at"]).utcoffset().seconds == 2 * HOUR


def test_the_suns_sensors_follow_the_clock(twin):
    triggers = [
        {"trigger": "time", "at": "sensor.sun_next_setting"},
        {"trigger": "numeric_state", "entity_id": "sensor.sun_solar_elevation", "above": 0},
    ]
    stale = {"sun.sun": "above_horizon"}
    stale |= {"sensor.sun_next_setting": "2020-01-01T15:00:00+00:00", "sensor.sun_solar_elevation": "9"}
    home = world(states={entity_id: {"state": state} for entity_id, state in stale.items()})
    subject = automation(triggers=triggers, actions=[TIME])
    played = twin.play(subject, home=home, start="2026-06-21T00:00:00", seconds=24 * HOUR)
    assert [at / 60 for at, _ in said(played)] == pytest.approx([4 * 60 + 48, 21 * 60 + 33], abs=4)


def test_a_home_without_the_suns_entity_is_not_given_one(twin):
    dark = {"condition": "state", "entity_id": "sun.sun", "state": "below_horizon"}
    subject = automation(triggers=[{"trigger": "time", "at": "01:00"}], conditions=[dark], actions=[TIME])
    played = twin.play(subject, start="2026-06-21T00:00:00", seconds=2 * HOUR)
    assert (said(played), [gap["what"] for gap in played["left_out"]]) == ([], ["sun.sun"])


def test_a_given_state_begins_at_the_start_and_the_homes_keep_their_age(twin):
    ages = "[{% for each in states.sensor %}{{ (now() - each.last_changed).seconds }},{% endfor %}]"
    played = twin.play(
        automation(triggers=[{"trigger": "event", "event_type": "go"}], actions=[say(ages)]),
        home=world(states={f"sensor.{name}": {"state": "1", "last_changed": NOW - 500} for name in "ab"}),
        states={"sensor.b": "2"},
        start=SPRING,
        steps=[{"after_seconds": 10, "event": "go"}],
    )
    assert said(played) == [(10, [510, 10])]


def test_the_sun_stays_down_in_a_polar_night(twin):
    subject = automation(
        triggers=[{"trigger": "sun", "event": "sunrise"}, {"trigger": "time", "at": "12:00"}], actions=[]
    )
    played = twin.play(subject, home=world(latitude=78.2), start="2026-12-20T00:00:00", seconds=48 * HOUR)
    assert [run["sun_up"] for run in played["runs"]] == [False, False]


def test_a_probe_and_the_end_see_their_own_instant(twin):
    subject = automation(
        triggers=[{"trigger": "state", "entity_id": "sensor.a", "for": 5}],
        actions=[{"action": "light.turn_on", "entity_id": "light.a"}],
    )
    played = twin.play(
        subject,
        states={"light.a": "off"},
        steps=[{"after_seconds": 1, "entity_id": "sensor.a", "state": "1"}],
        probes=[{"after_seconds": at, "entity_id": "light.a"} for at in (5.9, 6)],
        seconds=6,
    )
    assert [probe["state"] for probe in played["probes"]] == ["off", "on"]
    assert played["seconds"] == 6
