"""Ways to ask for a rehearsal, and to write what is rehearsed."""

from support import DOMAIN

REHEARSAL = f"custom_components.{DOMAIN}.home.rehearsal"
GO = {"trigger": "event", "event_type": "go"}
ONCE = {"seconds": 10, "steps": [{"after_seconds": 1, "event": "go"}]}


def draft(*actions, triggers=(GO,), ref="draft", **more):
    config = {"id": ref, "triggers": list(triggers), "actions": list(actions), **more}
    return {"kind": "automation", "ref": ref, "config": config}


def say(message):
    return {"action": "persistent_notification.create", "data": {"message": message}}


def said(played):
    return [call["data"]["message"] for call in played["calls"] if call["action"] == "persistent_notification.create"]


def left_out(played):
    return [(each["kind"], each["what"]) for each in played["left_out"]]


async def rehearse(bridge, *versions, items=(), scenarios=(), past=None):
    """Each version is a list of items."""
    laid = [{"items": version} for version in versions]
    return await bridge.operate("rehearse", items=list(items), versions=laid, scenarios=list(scenarios), past=past)


async def play(bridge, *items, scenario=ONCE):
    answer = await rehearse(bridge, list(items), scenarios=[scenario])
    assert isinstance(answer, list), bridge.last_refusal
    return answer[0]["scenarios"][0]
