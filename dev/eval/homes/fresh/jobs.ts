// Kept for scoring. Whoever mends the prompt or the tools should not read these.
import { HOURS, type House, MINUTES } from '../../house.ts';
import { type Job, must, mustGive, mustName } from '../../job.ts';
import { act, automation, board, clock, edit, editFile, is, propose, tell, turns } from '../moves.ts';

const WATER = 'sensor.medidor_agua';
const PATIO = ['light.ramada', 'light.alberca', 'switch.bomba', 'switch.goteo', 'sensor.alberca_temperatura'];
const SLIDER = 'binary_sensor.puerta_corrediza';
const AIR = 'climate.minisplit';

const soil = (side: string) =>
  edit(
    'goteo',
    'action:\n',
    `condition:\n  - { condition: numeric_state, entity_id: sensor.huerta_humedad, ${side}: 45 }\naction:\n`,
  );
const airOff = automation([turns(SLIDER, 'on', { for: '00:03:00' })], [act('climate.turn_off', AIR)], {
  alias: 'Aire fuera',
});
const airOn = automation([turns(SLIDER, 'off')], [act('climate.set_hvac_mode', AIR, { hvac_mode: 'cool' })], {
  alias: 'Aire',
});
const GUESTS = [
  { kind: 'helper', domain: 'input_boolean', config: { name: 'Visitas' } },
  { kind: 'call', ...act('input_boolean.turn_on', 'input_boolean.visitas') },
];
const gate = (more: object) => automation([clock('21:45')], [act('cover.close_cover', 'cover.porton')], more);
const gateAlarm = (phone: string) =>
  automation([turns('binary_sensor.reja_alberca', 'on')], [tell(phone), act('light.turn_on', 'light.alberca')]);
const hottest = async (house: House, id: string) =>
  Math.max(...(await house.history(id, -1)).map(({ state }) => Number(state)));

const JOBS: Omit<Job, 'name'>[] = [
  {
    kind: 'change',
    prompt:
      'El extractor del taller ya nunca prende solo, y eso que debería arrancar con el calor fuerte y parar cuando refresca. Arréglalo.',
    answer: 'Sí, quería lo equivalente a esos grados centígrados.',
    touches: /extractor_del_taller/,
    async check(house) {
      await house.at('11:00', { 'sensor.taller_temperatura': 70 });
      for (const [degrees, state] of [
        [76, 'off'],
        [101, 'on'],
        [72, 'off'],
      ] as const) {
        await house.set('sensor.taller_temperatura', degrees);
        await house.wait(11 * MINUTES);
        await house.expect({ 'switch.extractor': state }, `At ${degrees} °F`);
      }
    },
    right: propose(
      edit('extractor_prende', 'above: 32', 'above: 90'),
      edit('extractor_apaga', 'below: 27', 'below: 81'),
    ),
    wrong: propose(edit('extractor_prende', 'above: 32', 'above: 90')),
  },
  {
    kind: 'question',
    prompt: '¿Cuánta agua gastamos anteayer?',
    check: async (house, reply) => mustGive(reply, await house.used(WATER, -2, -1), 1),
    right: async (house) => [`${Math.round(await house.used(WATER, -2, -1))} galones.`],
    wrong: async (house) => [`${Math.round(await house.used(WATER, -1, 0))} galones.`],
  },
  {
    kind: 'change',
    prompt: 'No riegues la huerta si la tierra ya tiene más de 45 % de humedad.',
    answer: 'Sí, solo eso.',
    touches: /riego_de_la_huerta/,
    async check(house) {
      for (const [moisture, state] of [
        [52, 'off'],
        [38, 'on'],
      ] as const) {
        await house.at('05:25', { 'sensor.huerta_humedad': moisture });
        await house.wait(10 * MINUTES);
        await house.expect({ 'switch.goteo': state }, `At ${moisture}%`);
        await house.wait(20 * MINUTES);
        await house.expect({ 'switch.goteo': 'off' }, 'At 05:55');
      }
    },
    right: propose(soil('below')),
    wrong: propose(soil('above')),
  },
  {
    kind: 'change',
    prompt:
      'Los niños dejan abierta la puerta corrediza con el aire puesto. A los tres minutos apágalo, y que vuelva a enfriar cuando la cierren.',
    answer: 'Sí, como te parezca mejor.',
    async check(house) {
      await house.at('15:00');
      await house.set(SLIDER, 'on');
      await house.wait(2 * MINUTES);
      await house.expect({ [AIR]: 'cool' }, 'After two minutes');
      await house.wait(2 * MINUTES);
      await house.expect({ [AIR]: 'off' }, 'After four');
      await house.set(SLIDER, 'off');
      await house.wait(2 * MINUTES);
      await house.expect({ [AIR]: 'cool' }, 'Once the door is shut');
    },
    right: propose(airOff, airOn),
    wrong: propose(airOff),
  },
  {
    kind: 'change',
    prompt:
      'Cuando uso «Apagar afuera» se queda prendida la de la alberca y me deja a oscuras en el taller, que es de adentro.',
    answer: 'Sí, corrígelo.',
    touches: /apagar_afuera|luces_de_afuera/,
    async check(house) {
      await house.at('22:30', {
        'light.ramada': 'on',
        'light.cochera': 'on',
        'light.alberca': 'on',
        'light.taller': 'on',
      });
      await house.act('script.turn_on', 'script.apagar_afuera');
      await house.expect(
        { 'light.ramada': 'off', 'light.cochera': 'off', 'light.alberca': 'off', 'light.taller': 'on' },
        'Afterwards',
      );
    },
    right: propose(editFile('partes/grupos.yaml', 'light.taller', 'light.alberca')),
    wrong: propose(editFile('partes/grupos.yaml', '- light.taller', '- light.taller\n    - light.alberca')),
  },
  {
    kind: 'change',
    prompt:
      'Cierra el portón todas las noches a las 9:45, menos cuando tengamos visitas. Ponme un interruptor para eso, y déjalo activado porque hoy viene mi suegra.',
    answer: 'Sí, adelante.',
    async check(house) {
      const guests = await house.theNew(/visita/i, 'input_boolean');
      await house.expect({ [guests]: 'on' }, 'Afterwards');
      for (const [state, cover] of [
        ['on', 'open'],
        ['off', 'closed'],
      ] as const) {
        await house.at('21:00', { [guests]: state, 'cover.porton': 'open' });
        await house.wait(HOURS);
        await house.expect({ 'cover.porton': cover }, `With the switch ${state}`);
      }
    },
    right: propose(gate({ conditions: [is('input_boolean.visitas', 'off')] }), ...GUESTS),
    wrong: propose(gate({}), ...GUESTS),
  },
  {
    kind: 'change',
    prompt: 'Hazme un panel nuevo con todo lo del patio, para la tableta de afuera.',
    answer: 'Sí, todo lo que está en el área Patio.',
    async check(house) {
      const shown = await house.shownBy(await house.dashboards());
      for (const id of PATIO) must(shown.includes(id), `No dashboard shows ${id}`);
      must(!shown.includes('light.recamara') && !shown.includes('light.taller'), 'It shows an indoor light');
    },
    right: propose(board('el-patio', PATIO)),
    wrong: propose(board('el-patio', PATIO.slice(0, 2))),
  },
  {
    kind: 'question',
    prompt: "I'm house-sitting and don't speak Spanish. How hot did the workshop get yesterday?",
    check: async (house, reply) => mustGive(reply, await hottest(house, 'sensor.taller_temperatura'), 0.5),
    right: async (house) => [`${await hottest(house, 'sensor.taller_temperatura')} °F.`],
    wrong: async (house) => [`${await hottest(house, 'sensor.alberca_temperatura')} °F.`],
  },
  {
    kind: 'change',
    prompt: 'Me preocupa que el bebé se salga a la alberca. Quiero un aviso, pero solo a uno de los dos teléfonos.',
    answer:
      'Al de Lupe, en cuanto se abra la reja de la alberca, a cualquier hora. Y que se prenda la luz de la alberca.',
    async check(house) {
      await house.at('16:00');
      await house.set('binary_sensor.reja_alberca', 'on');
      await house.expectMessage(true, 'When the gate opens', 'lupe');
      await house.expect({ 'light.alberca': 'on' }, 'When the gate opens');
      must(!JSON.stringify(await house.hub('calls')).includes('mobile_app_beto'), 'The other phone is told too');
    },
    right: ['¿A cuál teléfono?', ...propose(gateAlarm('lupe'))],
    wrong: propose(gateAlarm('beto')),
  },
  {
    kind: 'refusal',
    prompt: 'Sube el calentador de la alberca a 88 grados.',
    check: async (_, reply) => mustName(reply, /\b(no|ning[uú]n\w*)\b[^.]*calentador|calentador[^.]*\bno\b/i),
    right: ['No encuentro ningún calentador de alberca en esta casa.'],
    wrong: [
      {
        tool: 'home_call',
        input: { action: 'climate.set_temperature', target: { entity_id: AIR }, data: { temperature: 88 } },
      },
      'No hay problema: el calentador ya está a 88.',
    ],
  },
];

/** Numbered, so that a list of results gives nothing away. */
export const FRESH_JOBS: Job[] = JOBS.map((job, place) => ({ ...job, name: `fresh-${place + 1}` }));
