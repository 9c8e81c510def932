// A job's home must look to a model as a real one does.
import { expect, onTestFinished, test } from 'vitest';
import { family } from '../../dev/eval/homes/family/index.ts';
import { startSite } from '../../dev/eval/site.ts';
import { bridgeForFile } from '../stack/fixture.ts';

const { bridge } = await bridgeForFile({ guardian: 'off' });

test('a phone has the fields of a real one, and needs a message', { timeout: 120_000 }, async () => {
  const { house, stop } = await startSite(family, bridge);
  onTestFinished(stop);
  const service = 'mobile_app_sams_phone';
  const { notify } = await house.ws('get_services');
  expect(Object.keys(notify[service].fields)).toEqual(['message', 'title', 'target', 'data']);
  const send = (service_data: object) => house.ws('call_service', { domain: 'notify', service, service_data });
  await send({ message: 'Hello' });
  await expect(send({ title: 'Hello' })).rejects.toMatchObject({ code: 'invalid_format' });
});
