// The request and reply nodes: $cbs, and each entity's $management.
'use strict';

const { createHmac } = require('node:crypto');
const { types } = require('rhea');
const { Refusal, find } = require('./entities');

const TIMESTAMP = 0x83;
const STATUS = { 'amqp:unauthorized-access': 401, 'amqp:not-found': 404, 'amqp:not-implemented': 501 };
const LOCK_LOST = 410;

// Every key name has this key, and it is also the only bearer token.
const secret = process.argv[2];

function authentic(token) {
  const fields = Object.fromEntries(token.replace('SharedAccessSignature ', '').split('&').map((field) => field.split('=')));
  const signature = createHmac('sha256', secret).update(`${fields.sr}\n${fields.se}`).digest('base64');
  return token === secret || decodeURIComponent(fields.sig) === signature;
}

const tokens = (body) => body['lock-tokens'].map((token) => token.toString('hex'));

const operations = {
  'put-token'(_, token) {
    if (!authentic(token)) throw new Refusal('amqp:unauthorized-access', 'InvalidSignature: The token has an invalid signature.');
  },
  'com.microsoft:peek-message'(path, body) {
    const messages = [...find(path).messages]
      .filter((message) => message.annotations.get('x-opt-sequence-number').value >= body['from-sequence-number'])
      .slice(0, body['message-count']);
    return messages.length ? { messages: messages.map((message) => ({ message: message.toBuffer() })) } : undefined;
  },
  'com.microsoft:renew-lock'(path, body) {
    return { expirations: types.wrap_array(tokens(body).map((token) => find(path).renew(token)), TIMESTAMP) };
  },
  'com.microsoft:renew-session-lock'(path, body) {
    return { expiration: types.wrap_timestamp(find(path).renewSession(body['session-id'])) };
  },
  'com.microsoft:update-disposition'(path, body) {
    for (const token of tokens(body)) find(path).settle(token, body['disposition-status']);
    return {};
  },
};

function answer(address, request) {
  const [codeKey, textKey] = address === '$cbs' ? ['status-code', 'status-description'] : ['statusCode', 'statusDescription'];
  const reply = (status, description, body) => ({
    correlation_id: request.message_id,
    application_properties: { [codeKey]: types.wrap_int(status), [textKey]: description },
    body,
  });
  try {
    const operation = operations[request.application_properties.operation];
    if (!operation) throw new Refusal('amqp:not-implemented', 'The test server lacks this operation.');
    const body = operation(address.replace(/\/\$management$/, ''), request.body);
    return reply(body ? 200 : 204, 'OK', body);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return reply(STATUS[error.amqp.condition] ?? LOCK_LOST, error.message);
  }
}

module.exports = { answer };
