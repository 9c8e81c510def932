"""The forms for Assist and AI Task. What the entities do is tested on a whole stack, in test/native."""

import pytest


async def _form(hass, entry, kind, **context):
    return await hass.config_entries.subentries.async_init((entry.entry_id, kind), context={"source": "user"} | context)


def _models(form):
    return form["data_schema"].schema["model"].config["options"]


@pytest.mark.parametrize(("kind", "seconds"), [("conversation", 30), ("ai_task_data", 300)])
async def test_the_form_works_without_the_bridge_and_keeps_the_chosen_model(hass, bridge, entry, kind, seconds):
    flows = hass.config_entries.subentries
    await hass.config_entries.async_unload(entry.entry_id)
    await bridge.stop()
    form = await _form(hass, entry, kind)
    assert _models(form) == []
    await flows.async_configure(form["flow_id"], {"name": "  "})
    (subentry,) = entry.subentries.values()
    assert (subentry.title, subentry.data["timeout"]) == ("Codex", seconds)

    hass.config_entries.async_update_subentry(entry, subentry, data={**subentry.data, "model": "retired"})
    form = await _form(hass, entry, kind, source="reconfigure", subentry_id=subentry.subentry_id)
    assert _models(form) == ["retired"]
    await flows.async_configure(form["flow_id"], {"timeout": 60})
    assert (subentry.data.get("model"), subentry.data["timeout"]) == (None, 60)
