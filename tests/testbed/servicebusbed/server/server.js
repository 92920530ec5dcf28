// An AMQP 1.0 server that behaves enough like Azure Service Bus for tests.
//
// Usage: node server.js SECRET. It reads commands from its input, a JSON object a line.
// On file descriptor 3 it writes its loopback port, then each command's result as a line of JSON.
'use strict';

const { writeSync } = require('node:fs');
const { createInterface } = require('node:readline');
const rhea = require('rhea');
const frames = require('rhea/lib/frames');
const { Queue, Refusal, count, disconnect, find, put, remove, setRule } = require('./entities');
const { Message } = require('./message');
const meter = require('./meter');
const { answer } = require('./requests');

const MAX_MESSAGE_BYTES = 256 * 1024;
const BATCH_FORMAT = 0x80013700;
const SESSION_FILTER = 'com.microsoft:session-filter';
const SESSION_FILTER_CODE = 0x137000000c;
const VIA_DESTINATION = 'com.microsoft:transfer-destination-address';
const OUTCOMES = { accepted: 'completed', rejected: 'suspended', modified: 'abandoned', released: 'released' };

// rhea hands over only the decoded message, so keep its bytes on it.
const decode = rhea.message.decode;
rhea.message.decode = (buffer) => Object.assign(decode(buffer), { bytes: buffer });

const container = rhea.create_container({ autoaccept: false, autosettle: false, treat_modified_as_released: false, tcp_no_delay: true });
container.sasl_server_mechanisms.enable_anonymous();

const isRequestNode = (address) => address === '$cbs' || address.endsWith('/$management');

// Runs an action, and returns the AMQP error with which it was refused, if any.
function refusalOf(action) {
  try {
    action();
    return undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.amqp;
  }
}

// Writes the frame directly, since rhea can merge two different outcomes into one.
function settle(delivery, state) {
  delivery.settled = delivery.remote_settled = true;
  const { link, id } = delivery;
  link.session.output(frames.disposition({ role: link.is_receiver(), first: id, settled: true, state: state.described() }));
}

function attach(link, sourceFields = {}) {
  Object.assign(link.local.attach, { snd_settle_mode: link.snd_settle_mode, rcv_settle_mode: link.rcv_settle_mode });
  link.set_source({ address: link.source?.address, ...sourceFields });
  link.set_target({ address: link.target?.address });
}

function enabled(path) {
  const entity = find(path);
  if (entity.settings.disabled) throw new Refusal('com.microsoft:entity-disabled', `Messaging entity '${path}' is currently disabled.`);
  return entity;
}

function admitSender(entity) {
  const { nextAttach } = entity;
  entity.nextAttach = undefined;
  if (nextAttach) throw new Refusal(nextAttach, 'The test asked for this.');
  if (!['Queue', 'Topic'].includes(entity.settings.kind)) throw new Refusal('amqp:not-allowed', 'Only a queue or a topic can be sent to.');
}

container.on('receiver_open', ({ receiver }) => {
  const { address } = receiver.target;
  const refusal = refusalOf(() => {
    if (!isRequestNode(address)) admitSender(enabled(address));
    attach(receiver);
    receiver.local.attach.max_message_size = (!isRequestNode(address) && find(address).settings.maxBytes) || MAX_MESSAGE_BYTES;
  });
  if (refusal) receiver.close(refusal);
});

container.on('message', ({ receiver, message, delivery, format }) => {
  const { address } = receiver.target;
  if (isRequestNode(address)) {
    settle(delivery, rhea.message.accepted());
    // The Python SDK names no reply address. It listens at the node's own.
    const replyTo = message.reply_to ?? address;
    receiver.session.find_sender((sender) => sender.target?.address === replyTo)?.send(answer(address, message));
    return;
  }
  let fault;
  const error = refusalOf(() => {
    const entity = enabled(address);
    [fault, entity.fault] = [entity.fault, undefined];
    if (fault) entity.nextAttach = fault.nextAttach;
    if (fault && !fault.stored) throw new Refusal(fault.condition, 'The test asked for this.');
    const messages = format === BATCH_FORMAT ? Message.unbatch(message) : [new Message(message.bytes)];
    const destination = receiver.properties?.[VIA_DESTINATION];
    if (destination) for (const one of messages) entity.sendVia(one, destination);
    else entity.send(messages);
  });
  if (fault?.stored) receiver.close({ condition: fault.condition, description: 'The test asked for this.' });
  else settle(delivery, error ? rhea.message.rejected({ error }) : rhea.message.accepted());
});

// A delivery tag is the lock token in the byte order of a .NET GUID.
function tagOf(token) {
  const tag = Buffer.from(token);
  for (const [start, end] of [[0, 4], [4, 6], [6, 8]]) tag.subarray(start, end).reverse();
  return tag;
}

// Holds back the answer to an attach until a session is free or the wait is over.
function awaitSession(sender) {
  sender._process = () => {};
  const resume = () => {
    clearTimeout(timer);
    delete sender._process;
    sender.connection._register();
  };
  const timer = setTimeout(() => {
    sender.queue.leave(sender.reader);
    sender.close({ condition: 'com.microsoft:timeout', description: 'No session became available.' });
    resume();
  }, sender.properties?.['com.microsoft:timeout'] ?? 60000);
  sender.reader.granted = (session) => {
    attach(sender, { filter: { [SESSION_FILTER]: rhea.types.wrap_described(session, SESSION_FILTER_CODE) } });
    resume();
  };
}

function openReader(sender) {
  const queue = enabled(sender.source.address);
  const wantsSession = SESSION_FILTER in (sender.source.filter ?? {});
  if (!(queue instanceof Queue)) throw new Refusal('amqp:not-allowed', 'Cannot receive from a topic.');
  if (queue.forwards) throw new Refusal('amqp:not-allowed', 'Cannot create a message receiver on an entity with auto-forwarding enabled.');
  if (wantsSession !== Boolean(queue.settings.requiresSession)) {
    throw new Refusal('amqp:not-allowed', wantsSession
      ? 'A sessionful message receiver cannot be created on this entity.'
      : 'It is not possible for an entity that requires sessions to create a non-sessionful message receiver.');
  }
  let handedOver = 0;
  sender.queue = queue;
  sender.reader = {
    connection: sender.connection,
    credit: () => sender.delivery_count + sender.credit - handedOver,
    deliver(message, token) {
      handedOver++;
      sender.send(message.toBuffer(), tagOf(token), 0).token = token.toString('hex');
    },
  };
  if (wantsSession) awaitSession(sender);
  else attach(sender);
  queue.readers.add(sender.reader);
  queue.wake();
}

container.on('sender_open', ({ sender }) => {
  const refusal = refusalOf(() => (isRequestNode(sender.source.address) ? attach(sender) : openReader(sender)));
  if (refusal) sender.close(refusal);
});

for (const [event, outcome] of Object.entries(OUTCOMES)) {
  container.on(event, ({ sender, delivery }) => {
    const error = refusalOf(() => sender.queue.settle(delivery.token, outcome, delivery.remote_state.error?.info));
    // The broker confirms a settlement by repeating its outcome.
    settle(delivery, error ? rhea.message.rejected({ error }) : rhea.message[event]());
  });
}

const closeReader = (sender) => sender.queue?.leave(sender.reader);
container.on('sendable', ({ sender }) => {
  if (!sender.queue) return;
  meter.counts.mostLinkCredit = Math.max(meter.counts.mostLinkCredit, sender.reader.credit());
  sender.queue.wake();
});
container.on('connection_open', () => meter.counts.connections++);
container.on('sender_close', ({ sender }) => closeReader(sender));
container.on('session_close', ({ session }) => session.each_sender(closeReader));
container.on('connection_close', ({ connection }) => disconnect(connection));
container.on('disconnected', ({ connection }) => disconnect(connection));
container.on('error', (error) => console.error(error));

const commands = {
  put,
  remove: ({ path }) => remove(path),
  rule: ({ path, ...filter }) => setRule(path, filter),
  count: ({ path }) => count(path),
  fault({ path, ...fault }) {
    find(path).fault = fault;
  },
  forget: ({ path }) => find(path).readers.clear(),
  limit: ({ credits }) => meter.setLimit(credits),
  spend: ({ credits }) => meter.spend(credits),
  usage: () => meter.counts,
};

const reply = (value) => writeSync(3, `${JSON.stringify(value ?? null)}\n`);

const server = container.listen({ host: '127.0.0.1', port: 0, max_frame_size: 65536, session_buffer_size: 1 << 16 });
server.on('listening', () => {
  reply(server.address().port);
  createInterface({ input: process.stdin }).on('line', (line) => {
    const { command, ...args } = JSON.parse(line);
    reply(commands[command](args));
  });
});
