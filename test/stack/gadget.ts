// A custom integration with all of Home Assistant's dialogs. The state of `gadget.mood` decides how an entry starts.
import type { HomeAssistant } from '../../dev/stack/home-assistant.ts';

const MANIFEST = { domain: 'gadget', name: 'Gadget', version: '1.0.0', config_flow: true, iot_class: 'local_push' };

const INIT = `from homeassistant.exceptions import ConfigEntryAuthFailed, ConfigEntryError
from homeassistant.helpers.issue_registry import async_create_issue


async def async_setup_entry(hass, entry):
    with open(hass.config.path("gadget-starts.log"), "a") as log:
        print(entry.title, file=log)
    if hass.states.is_state("gadget.mood", "broken"):
        raise ConfigEntryError("The cable is out")
    if hass.states.is_state("gadget.mood", "locked_out"):
        raise ConfigEntryAuthFailed
    async_create_issue(hass, "gadget", "worn", is_fixable=False, severity="warning", translation_key="worn")
    await hass.config_entries.async_forward_entry_setups(entry, ["binary_sensor"])
    return True


async def async_unload_entry(hass, entry):
    return await hass.config_entries.async_unload_platforms(entry, ["binary_sensor"])
`;

const SENSOR = `from homeassistant.components.binary_sensor import BinarySensorEntity


async def async_setup_entry(hass, entry, add):
    sensor = BinarySensorEntity()
    sensor._attr_name, sensor._attr_unique_id = f"{entry.title} smoke", entry.entry_id
    sensor._attr_device_class, sensor._attr_is_on = "smoke", False
    add([sensor])
`;

const FLOW = `import probatio
from homeassistant.config_entries import ConfigFlow, OptionsFlow


class Options(OptionsFlow):
    async def async_step_init(self, given=None):
        return self.async_show_form(step_id="init", data_schema=probatio.Schema({"pace": int}))


class Flow(ConfigFlow, domain="gadget"):
    @staticmethod
    def async_get_options_flow(entry):
        return Options()

    async def async_step_user(self, given=None):
        if given:
            return self.async_create_entry(title=given["room"], data={})
        return self.async_show_form(step_id="user", data_schema=probatio.Schema({"room": str}))

    async def async_step_reauth(self, data):
        return await self.async_step_reauth_confirm()

    async def async_step_reauth_confirm(self, given=None):
        return self.async_show_form(step_id="reauth_confirm", data_schema=probatio.Schema({"password": str}))
`;

const WORDS = {
  config: {
    step: {
      user: { description: 'Where is the gadget?', data: { room: 'Room' } },
      reauth_confirm: { description: 'The gadget wants its password.', data: { password: 'Password' } },
    },
  },
  issues: { worn: { title: 'The filter is worn', description: 'Put a new filter in.' } },
  options: { step: { init: { description: 'How fast is the gadget?', data: { pace: 'Pace' } } } },
};

export const GADGET_FILES = {
  'custom_components/gadget/manifest.json': JSON.stringify(MANIFEST),
  'custom_components/gadget/__init__.py': INIT,
  'custom_components/gadget/binary_sensor.py': SENSOR,
  'custom_components/gadget/config_flow.py': FLOW,
  'custom_components/gadget/translations/en.json': JSON.stringify(WORDS),
};

type Reachable = Pick<HomeAssistant, 'url' | 'adminToken'>;

export async function post({ url, adminToken }: Reachable, path: string, body: object) {
  const request = { method: 'POST', headers: { authorization: `Bearer ${adminToken}` }, body: JSON.stringify(body) };
  return (await fetch(`${url}/api/${path}`, request)).json() as Promise<{
    flow_id: string;
    result: { entry_id: string };
  }>;
}

/** Gives the id of a new entry, which has `binary_sensor.ROOM_smoke`. */
export async function addGadget(ha: Reachable, room: string): Promise<string> {
  const { flow_id } = await post(ha, 'config/config_entries/flow', { handler: 'gadget' });
  return (await post(ha, `config/config_entries/flow/${flow_id}`, { room })).result.entry_id;
}

export const setGadgetMood = (ha: Reachable, state: 'fine' | 'broken' | 'locked_out') =>
  post(ha, 'states/gadget.mood', { state });
