// The parts that are handed to Home Assistant to draw. None of them fetches or runs what its settings name, once those
// have passed safe-settings.ts. Any other type, including one that a later Home Assistant adds, becomes a placeholder.
import { words } from './config.ts';

export const VIEWS = words('masonry sections panel sidebar');

export const DRAWN = {
  card: words(`
    alarm-panel alert area button calendar clock conditional date distribution empty-state entities entity entity-button
    entity-filter gauge glance grid heading history-graph horizontal-stack humidifier light logbook markdown media-control
    plant-status sensor shopping-list shortcut statistic statistics-graph thermostat tile timer-list todo-list toggle-group
    vertical-stack weather-forecast
    energy-carbon-consumed-gauge energy-compare energy-date-selection energy-devices-detail-graph energy-devices-graph
    energy-distribution energy-gas-graph energy-grid-balance energy-grid-neutrality-gauge energy-sankey
    energy-self-sufficiency-gauge energy-solar-consumed-gauge energy-solar-graph energy-sources-table energy-usage-graph
    energy-water-graph`),
  row: words(`
    attribute button buttons call-service conditional divider section text
    button-entity climate-entity cover-entity date-entity datetime-entity event-entity fan-entity group-entity
    humidifier-entity input-button-entity input-datetime-entity input-number-entity input-select-entity input-text-entity
    lock-entity media-player-entity number-entity scene-entity script-entity select-entity sensor-entity simple-entity
    text-entity time-entity timer-entity toggle-entity update-entity valve-entity weather-entity`),
  badge: words('alert entity entity-filter shortcut state-label'),
  heading_badge: words('button entity'),
  strip: words('buttons graph'),
  feature: words(`
    alarm-modes area-controls bar-gauge button climate-fan-modes climate-hvac-modes climate-preset-modes
    climate-swing-horizontal-modes climate-swing-modes counter-actions cover-open-close cover-position
    cover-position-favorite cover-tilt cover-tilt-favorite cover-tilt-position date-set fan-direction fan-oscillate
    fan-preset-modes fan-speed humidifier-modes humidifier-toggle lawn-mower-commands light-brightness light-color
    light-color-favorites light-color-temp light-effect lock-commands lock-open-door media-player-playback
    media-player-sound-mode media-player-source media-player-volume-buttons media-player-volume-slider numeric-input
    precipitation-forecast select-options target-humidity target-temperature temperature-forecast timer-actions
    timer-presets toggle trend-graph update-actions vacuum-commands vacuum-fan-speed valve-open-close valve-position
    valve-position-favorite water-heater-operation-modes`),
};

/** Where a part stands. A strip is a card's header or footer. */
export type Place = keyof typeof DRAWN;
