// An integration that forgets most of its devices, which leaves orphans as a real one would.
import type { homeForFile } from './fixture.ts';
import { post } from './gadget.ts';

const SETUP = `from homeassistant.helpers.config_validation import config_entry_only_config_schema

CONFIG_SCHEMA = config_entry_only_config_schema("fickle")


async def async_setup_entry(hass, entry):
    await hass.config_entries.async_forward_entry_setups(entry, ["sensor"])
    hass.config_entries.async_update_entry(entry, data={"count": entry.data["kept"], "kept": entry.data["kept"]})
    return True


async def async_unload_entry(hass, entry):
    return await hass.config_entries.async_unload_platforms(entry, ["sensor"])
`;

const FLOW = `import probatio
from homeassistant.config_entries import ConfigFlow


class Flow(ConfigFlow, domain="fickle"):
    async def async_step_user(self, given=None):
        if given is None:
            return self.async_show_form(data_schema=probatio.Schema({"title": str, "count": int, "kept": int}))
        return self.async_create_entry(title=given["title"], data=given)
`;

const SENSOR = `from homeassistant.components.sensor import SensorEntity


class Level(SensorEntity):
    _attr_has_entity_name = True
    _attr_name = "Level"
    _attr_native_value = 1
    _attr_should_poll = False

    def __init__(self, name):
        self._attr_unique_id = name
        self._attr_device_info = {"identifiers": {("fickle", name)}, "name": name}


async def async_setup_entry(hass, entry, add):
    add(Level(f"{entry.title}{at}") for at in range(entry.data["count"]))
`;

const MANIFEST = { domain: 'fickle', name: 'Fickle', codeowners: [], config_flow: true, version: '1.0.0' };

export const FICKLE_FILES = {
  'custom_components/fickle/__init__.py': SETUP,
  'custom_components/fickle/config_flow.py': FLOW,
  'custom_components/fickle/sensor.py': SENSOR,
  'custom_components/fickle/manifest.json': JSON.stringify(MANIFEST),
};

type Home = Pick<Awaited<ReturnType<typeof homeForFile>>, 'ws' | 'ha'>;

/** Adds `count` devices with a sensor each. All but the first `kept` are orphans by the time that it returns. */
export async function addFickle({ ha, ws }: Home, title: string, count: number, kept: number) {
  const { flow_id } = await post(ha, 'config/config_entries/flow', { handler: 'fickle' });
  const { entry_id } = (await post(ha, `config/config_entries/flow/${flow_id}`, { title, count, kept })).result;
  await post(ha, `config/config_entries/entry/${entry_id}/reload`, {});
  const entries = await ws<Record<'entity_id' | 'device_id' | 'unique_id', string>[]>({
    type: 'config/entity_registry/list',
  });
  const byId = new Map(entries.map((entry) => [entry.unique_id, entry]));
  return Array.from({ length: count }, (_, at) => {
    const { entity_id = '', device_id = '' } = byId.get(`${title}${at}`) ?? {};
    return { entity_id, device_id };
  });
}
