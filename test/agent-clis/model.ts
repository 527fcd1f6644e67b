import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';

const USAGE = { input_tokens: 120, output_tokens: 30, total_tokens: 150 };
const USAGE_IN_ALL_FORMATS = {
  ...USAGE,
  prompt_tokens: 120,
  completion_tokens: 30,
  promptTokenCount: 120,
  candidatesTokenCount: 30,
  totalTokenCount: 150,
};
const COMPLETION_URL_PATTERN = /\/(messages|responses|completions)(\?|$)|generateContent/i;

/**
 * Starts a mock model on loopback. Each request consumes one element of `steps`, and the last one repeats. A step is an
 * aimock response, `{hang}`, or `{item}`, a Responses API item that aimock cannot produce. `requests` has each body.
 */
export async function startMockModel() {
  const model = { steps: [], requests: [], keys: [], hungRequestCount: 0, url: '' };
  let step;
  const mock = new LLMock({ port: 0, host: '127.0.0.1' });
  mock.addFixture({ match: { predicate: () => true }, response: () => ({ ...step, usage: USAGE_IN_ALL_FORMATS }) });
  await mock.start();

  const proxy = createServer(async (incoming, outgoing) => {
    const body = await text(incoming);
    if (incoming.method !== 'POST' || !COMPLETION_URL_PATTERN.test(incoming.url))
      return outgoing.writeHead(404).end('{}');
    model.requests.push(body);
    model.keys.push(incoming.headers['x-api-key'] ?? incoming.headers.authorization);
    const nextStep = model.steps.length > 1 ? model.steps.shift() : model.steps[0];
    step = typeof nextStep === 'function' ? await nextStep() : nextStep;
    if (step.hang) {
      model.hungRequestCount++;
      return outgoing.once('close', () => model.hungRequestCount--);
    }
    if (step.item) return sendItem(outgoing, { ...step.item, call_id: `call_${model.requests.length}` });
    const { method, headers } = incoming;
    request(mock.url + incoming.url, { method, headers }, (mockResponse) =>
      mockResponse.pipe(outgoing.writeHead(mockResponse.statusCode, mockResponse.headers)),
    ).end(body);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  model.url = `http://127.0.0.1:${proxy.address().port}`;
  onTestFinished(async () => {
    proxy.close().closeAllConnections();
    await mock.stop();
  });
  return model;
}

function sendItem(response, item) {
  const events = [
    { type: 'response.created', response: { id: item.call_id } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: item.call_id, usage: USAGE } },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}
