"""A template in the twin gets the home's answer, or what it asks for is listed as left out."""

import pytest
from twin_process import TwinProcess, automation, said, say, world

DOOR = "binary_sensor.door"
HOME = world(
    states={DOOR: {"state": "on", "attributes": {"device_class": "door"}}},
    entities=[{"entity_id": DOOR, "id": "1", "platform": "zha"}, {"entity_id": "light.gone", "platform": "zha"}],
    custom_templates={
        "outer.jinja": "{% from 'inner.jinja' import count %}{% macro repairs() %}{{ count() }}{% endmacro %}",
        "inner.jinja": "{% macro count() %}{{ issues() | count }}{% endmacro %}",
    },
)


@pytest.fixture(scope="module")
def render():
    with TwinProcess() as twin:
        yield lambda template: twin.play(
            automation(triggers=[{"trigger": "event", "event_type": "go"}], actions=[say(f"{{{{ {template} }}}}")]),
            home=HOME,
            steps=[{"after_seconds": 1, "event": "go"}],
        )


@pytest.mark.parametrize(
    ("template", "answer"), [("integration_entities('zha') | join", DOOR), (f"state_translated('{DOOR}')", "Open")]
)
def test_answered(render, template, answer):
    played = render(template)
    assert (said(played), played["left_out"]) == ([(1, answer)], [])


@pytest.mark.parametrize(
    ("template", "what"),
    [
        ("integration_entities('Living room hub')", "integration_entities"),
        ("'1' | config_entry_attr('title')", "config_entry_attr"),
        ("issues() | count", "issues"),
        ("'' }}{% from 'outer.jinja' import repairs %}{{ repairs()", "issues"),
        (f"state_attr('{DOOR}', 'latitude')", "coordinates"),
        (f"states.{DOOR}.attributes.get('longitude')", "coordinates"),
    ],
)
def test_left_out(render, template, what):
    assert what in [gap["what"] for gap in render(template)["left_out"]]
