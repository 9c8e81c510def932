"""Tries the home out at a chosen time, off the record, and puts its states back."""

import asyncio
import time

from homeassistant.components import websocket_api
from homeassistant.components.trace.const import DATA_TRACE
from homeassistant.core import callback
from homeassistant.helpers.recorder import get_instance

from .clock import ON_TRIAL, Clock

FOLLOW_THE_CLOCK = ("sun", "tod", "template")
SETTERS = {
    "input_number": ("set_value", "value"),
    "input_select": ("select_option", "option"),
    "input_text": ("set_value", "value"),
    "counter": ("set_value", "value"),
}


class Trial:
    """Each public method is a WebSocket command: `{type: "hub", do: NAME, with: ARGUMENTS}`."""

    def __init__(self, hass):
        self.things = {}
        self._hass = hass
        self._clock = Clock(hass.loop)
        self._calls = []
        self._before = None
        self._runs = {}, {}
        hass.bus.async_listen("call_service", self._note)
        websocket_api.async_register_command(hass, "hub", websocket_api.async_response(self._serve), _AS_IT_IS)

    @callback
    def _note(self, event):
        self._calls.append({"action": "{domain}.{service}".format(**event.data), "data": event.data["service_data"]})

    async def _serve(self, hass, connection, message):
        async def run():
            ON_TRIAL.set(True)
            result = await getattr(self, message["do"])(**message["with"])
            await self._clock.settle()
            return result

        connection.send_result(message["id"], await asyncio.create_task(run()))

    async def begin(self, at, states):
        """Start from these states at this time, without setting anything off."""
        await self.end()
        await self._record(False)
        self._before = self._hass.states.async_all()
        running = await self._halt()
        self._runs = self._swap_runs({}, {})
        self._clock.offset = at - time.time()
        for entity_id, state in states.items():
            await self.set(entity_id, state)
        await self._arm(running)

    async def end(self):
        """Go back to the moment before `begin`."""
        if self._before is None:
            return
        before, self._before = self._before, None
        await self._halt()
        self._clock.offset = 0
        self._swap_runs(*self._runs)
        for old in before:
            await self._put_back(old.as_dict())
        await self._arm([old.entity_id for old in before if old.domain == "automation" and old.state == "on"])
        for old in before:
            self._hass.states.async_set(
                old.entity_id, old.state, old.attributes, force_update=True, timestamp=old.last_changed_timestamp
            )
        await self._record(True)

    async def reset(self, states):
        """Go back to these states, and forget what has run."""
        await self.end()
        await self._halt()
        for old in states:
            await self._put_back(old)
        self._swap_runs({}, {})
        await self._arm(
            [it["entity_id"] for it in states if it["entity_id"].startswith("automation.") and it["state"] == "on"]
        )
        await self.act("persistent_notification.dismiss_all", {})
        await self.act("system_log.clear", {})
        self._calls.clear()

    async def set(self, entity_id, state):
        domain = entity_id.split(".")[0]
        if entity_id in self.things:
            self.things[entity_id].report(state)
        elif domain == "input_boolean":
            await self.act(f"{domain}.turn_{state}", {"entity_id": entity_id})
        else:
            action, field = SETTERS[domain]
            await self.act(f"{domain}.{action}", {"entity_id": entity_id, field: state})

    async def act(self, action, data):
        """Do not wait for its end, which may lie behind a delay."""
        await self._hass.services.async_call(*action.split("."), data)
        await self._clock.settle()

    async def advance(self, seconds):
        await self._clock.advance(seconds)

    async def time(self):
        return self._clock.time()

    async def calls(self):
        return self._calls

    async def is_recorded(self, entity_id):
        keeps = get_instance(self._hass).entity_filter
        return keeps is None or keeps(entity_id)

    async def remember(self, rows):
        """Write a past, oldest first, and then the present again."""
        running = await self._halt()
        for entity_id, state, at in rows:
            self._hass.states.async_set(entity_id, state, self._hass.states.get(entity_id).attributes, timestamp=at)
        for entity_id in {row[0] for row in rows}:
            self.things[entity_id].async_write_ha_state()
        await self._arm(running)
        await self._record(True)
        # Home Assistant gives no history from before the first row that it wrote.
        get_instance(self._hass).states_manager._oldest_ts = rows[0][2]

    def _swap_runs(self, traces, times):
        """Put in these traces and times of last runs, and give the present ones. A trial's would show the check."""
        kept = self._hass.data[DATA_TRACE]
        old_traces, old_times = dict(kept), {}
        kept.clear()
        kept.update(traces)
        for item in [*self._hass.data["automation"].entities, *self._hass.data["script"].entities]:
            if script := getattr(item, "action_script", None) or getattr(item, "script", None):
                old_times[item.entity_id], script.last_triggered = script.last_triggered, times.get(item.entity_id)
                item.async_write_ha_state()
        return old_traces, old_times

    async def _record(self, is_on):
        await get_instance(self._hass).async_block_till_done()
        get_instance(self._hass).set_enable(is_on)

    async def _put_back(self, old):
        entity_id, state, attributes = old["entity_id"], old["state"], old["attributes"]
        domain = entity_id.split(".")[0]
        if thing := self.things.get(entity_id):
            thing._attr_brightness = attributes.get("brightness") or 255
            thing._attr_target_temperature = attributes.get("temperature")
            thing.report(state)
        elif domain in ("input_boolean", *SETTERS) and (now := self._hass.states.get(entity_id)) and now.state != state:
            await self.set(entity_id, state)

    async def _halt(self):
        running = [state.entity_id for state in self._hass.states.async_all("automation") if state.state == "on"]
        for domain, action in (("automation", "turn_off"), ("script", "turn_off"), ("timer", "cancel")):
            if self._hass.services.has_service(domain, action):
                await self._hass.services.async_call(domain, action, {"entity_id": "all"}, blocking=True)
        return running

    async def _arm(self, automations):
        """What is set up again from here reads the trial's clock."""
        hass = self._hass
        for entry in hass.config_entries.async_entries():
            if entry.domain in FOLLOW_THE_CLOCK:
                await hass.config_entries.async_reload(entry.entry_id)
        if hass.services.has_service("template", "reload"):
            await hass.services.async_call("template", "reload", blocking=True)
        for schedule in getattr(hass.data.get("entity_components", {}).get("schedule"), "entities", []):
            schedule._clean_up_listener()
            schedule._update()
        await hass.services.async_call("automation", "turn_on", {"entity_id": automations}, blocking=True)
        await self._clock.settle()
        self._calls.clear()


_AS_IT_IS = websocket_api.BASE_COMMAND_MESSAGE_SCHEMA.extend({"type": "hub", "do": str, "with": dict})
