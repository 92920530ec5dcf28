// Queues, topics and subscriptions: locks, sessions, partitions, forwarding, dead-lettering
// and duplicate detection.
'use strict';

const { createHash, randomBytes } = require('node:crypto');
const { types } = require('rhea');
const { Message } = require('./message');
const meter = require('./meter');
const { FilterError, matches } = require('./rules');

const MAX_ID_LENGTH = 128;
const MAX_HOPS = 4;
const PARTITIONS = 16;
const MAX_PARTITIONED_BATCH = 100;
// A sequence number has the partition in its top 16 bits.
const PARTITION_STEP = 2 ** 48;

// Entities by lower-case path.
const entities = new Map();

class Refusal extends Error {
  constructor(condition, description) {
    super(description);
    this.amqp = { condition, description };
  }
}

// Some SDKs spell a path as a URL.
function find(path) {
  const entity = entities.get(path.replace(/^\w+:\/\/[^/]+\//, '').toLowerCase());
  if (!entity) throw new Refusal('amqp:not-found', `The messaging entity '${path}' could not be found.`);
  return entity;
}

// What producers send to. A batch is stored whole or not at all.
class Target {
  constructor(settings) {
    this.settings = settings;
    this.seen = new Map();
    this.turn = 0;
  }

  // The credits that one message costs.
  get cost() {
    return 1;
  }

  // What chooses a message's partition. Without it, the partitions take turns.
  partitionKeyOf(message) {
    return message.partitionKey ?? (this.settings.dedupMillis ? message.id : null);
  }

  choosePartition(message) {
    if (!this.settings.partitioned) return 0;
    const key = this.partitionKeyOf(message);
    return (key == null ? this.turn++ : createHash('md5').update(String(key)).digest()[0]) % PARTITIONS;
  }

  send(messages) {
    const { requiresSession, partitioned, dedupMillis } = this.settings;
    if (!meter.spend(this.cost * messages.length)) {
      throw new Refusal('com.microsoft:server-busy', 'The request was terminated because the namespace is being throttled. Error code: 50009.');
    }
    for (const message of messages) {
      if (typeof message.id === 'string' && message.id.length > MAX_ID_LENGTH) {
        throw new Refusal('com.microsoft:argument-out-of-range', 'The message id is too long.');
      }
      if (message.session != null && (message.annotations.get('x-opt-partition-key')?.value ?? message.session) !== message.session) {
        throw new Refusal('amqp:not-allowed', 'The PartitionKey must be the same as the SessionId.');
      }
      if (requiresSession && message.session == null) throw new Refusal('amqp:not-allowed', 'The SessionId was not set on a message.');
    }
    if (partitioned && new Set(messages.map((message) => this.partitionKeyOf(message))).size > 1) {
      throw new Refusal('amqp:not-allowed', 'Batching brokered messages with distinct SessionId, PartitionKey, or MessageId is not supported ' +
        'for an entity with partitioning and duplicate detection enabled.');
    }
    if (partitioned && messages.length > MAX_PARTITIONED_BATCH) throw new Refusal('amqp:not-allowed', 'The batch has too many messages.');
    for (const message of messages) {
      if (dedupMillis && message.id != null) {
        const id = JSON.stringify([message.id, partitioned && message.partitionKey]);
        if (this.seen.get(id) > Date.now() - dedupMillis) continue;
        this.seen.set(id, Date.now());
      }
      this.enqueue(message);
    }
  }
}

class Topic extends Target {
  subscriptions = new Set();

  // Each filter evaluation costs a credit.
  get cost() {
    return [...this.subscriptions].reduce((sum, subscription) => sum + subscription.rules.size, 1);
  }

  // A message that matches no rule is dropped.
  enqueue(message) {
    const partition = this.choosePartition(message);
    for (const subscription of this.subscriptions) {
      const copy = Object.assign(new Message(message.toBuffer()), { hops: message.hops });
      try {
        if ([...subscription.rules.values()].some((rule) => matches(rule, copy))) subscription.enqueue(copy, partition);
      } catch (error) {
        if (!(error instanceof FilterError)) throw error;
        if (!subscription.settings.keepsFilterErrors) continue;
        subscription.number(copy, partition);
        subscription.deadLetter(copy, { DeadLetterReason: 'FilterException', DeadLetterErrorDescription: error.message });
      }
    }
  }
}

// A queue, a subscription or a sub-queue. A reader is {credit(), deliver(message, token),
// connection}, and on a session entity also {granted(session)}.
class Queue extends Target {
  messages = new Set();
  locks = new Map();
  readers = new Set();
  sessions = new Map();
  rules = new Map();
  // The last ordinal of each partition.
  ordinals = new Array(PARTITIONS).fill(0);

  number(message, partition) {
    message.annotate('x-opt-sequence-number', types.wrap_long(partition * PARTITION_STEP + ++this.ordinals[partition]));
    message.annotate('x-opt-enqueued-time', types.wrap_timestamp(Date.now()));
  }

  enqueue(message, partition = this.choosePartition(message)) {
    this.number(message, partition);
    message.expires = message.ttl ? Date.now() + message.ttl : Infinity;
    const { forwardTo, requiresSession } = this.settings;
    if (forwardTo) {
      const reason = forward(message, forwardTo);
      if (reason) this.deadLetter(message, { DeadLetterReason: reason });
    } else if (requiresSession && message.session == null) {
      this.deadLetter(message, { DeadLetterReason: 'Session ID is null.' });
    } else {
      this.store(message);
    }
  }

  // Passes a message on to the entity that its sender chose.
  sendVia(message, path) {
    find(path);
    const reason = forward(message, path);
    if (!reason) return;
    message.setProperty('DeadLetterReason', reason);
    this.transferDeadLetters.number(message, 0);
    this.transferDeadLetters.store(message);
  }

  store(message) {
    this.messages.add(message);
    this.wake();
  }

  // A dead letter that cannot be forwarded stays in the sub-queue.
  deadLetter(message, properties) {
    this.messages.delete(message);
    for (const [name, value] of Object.entries(properties)) message.setProperty(name, value);
    const { forwardDeadLettersTo, path } = this.settings;
    if (forwardDeadLettersTo) {
      message.annotate('x-opt-deadletter-source', types.wrap_string(path));
      message.deliveryCount = 0;
      if (!forward(message, forwardDeadLettersTo)) return;
    }
    this.deadLetters.store(message);
  }

  get forwards() {
    return Boolean(this.settings.forwardTo || (this.parent?.deadLetters === this && this.parent.settings.forwardDeadLettersTo));
  }

  wake() {
    this.waking ??= setImmediate(() => {
      this.waking = undefined;
      for (const reader of this.readers) this.serve(reader);
    });
  }

  serve(reader) {
    for (const message of this.messages) {
      if (message.lock) continue;
      if (this.deadLetters && message.expires < Date.now()) {
        this.messages.delete(message);
        if (this.settings.keepsExpired) this.deadLetter(message, { DeadLetterReason: 'TTLExpiredException' });
        continue;
      }
      if (this.settings.requiresSession) {
        if (reader.session === undefined && !this.sessions.has(message.session)) this.grant(reader, message.session);
        if (reader.session !== message.session) continue;
      }
      if (reader.credit() <= 0) return;
      if (!meter.spend(1)) {
        setTimeout(() => this.wake(), meter.untilRefill());
        return;
      }
      const token = randomBytes(16);
      message.lock = { reader, message, token: token.toString('hex') };
      this.locks.set(message.lock.token, message.lock);
      message.annotate('x-opt-locked-until', types.wrap_timestamp(reader.lockedUntil ?? this.renew(message.lock.token)));
      reader.deliver(message, token);
    }
  }

  held(token) {
    const lock = this.locks.get(token);
    if (!lock) throw new Refusal('com.microsoft:message-lock-lost', 'The lock supplied is invalid.');
    return lock;
  }

  renew(token) {
    const lock = this.held(token);
    clearTimeout(lock.timer);
    lock.timer = setTimeout(() => this.settle(token, 'abandoned'), this.settings.lockMillis);
    return Date.now() + this.settings.lockMillis;
  }

  // The outcome is completed, suspended (dead-lettered), abandoned or released.
  settle(token, outcome, properties = {}) {
    const { message, timer } = this.held(token);
    clearTimeout(timer);
    this.locks.delete(token);
    message.lock = undefined;
    if (outcome === 'completed') this.messages.delete(message);
    if (outcome === 'suspended') this.deadLetter(message, properties);
    if (outcome === 'abandoned' && this.deadLetters && ++message.deliveryCount >= this.settings.maxDeliveries) {
      this.deadLetter(message, {
        DeadLetterReason: 'MaxDeliveryCountExceeded',
        DeadLetterErrorDescription: `Message could not be consumed after ${message.deliveryCount} delivery attempts.`,
      });
    }
    this.wake();
  }

  settleAll(matches, outcome) {
    for (const lock of this.locks.values()) if (matches(lock.reader)) this.settle(lock.token, outcome);
  }

  grant(reader, session) {
    reader.session = session;
    this.sessions.set(session, reader);
    this.renewSession(session);
    reader.granted(session);
  }

  renewSession(session) {
    const reader = this.sessions.get(session);
    if (!reader) throw new Refusal('com.microsoft:session-lock-lost', 'The session lock has expired.');
    clearTimeout(reader.timer);
    reader.timer = setTimeout(() => this.leave(reader, 'abandoned'), this.settings.lockMillis);
    return (reader.lockedUntil = Date.now() + this.settings.lockMillis);
  }

  // Message locks outlive their link, but a session's do not.
  leave(reader, outcome = 'released') {
    this.readers.delete(reader);
    if (this.sessions.get(reader.session) !== reader) return;
    clearTimeout(reader.timer);
    this.sessions.delete(reader.session);
    this.settleAll((holder) => holder === reader, outcome);
    this.wake();
  }
}

// Moves a message to another entity, or returns why it cannot.
function forward(message, path) {
  const target = entities.get(path.toLowerCase());
  if (message.hops >= MAX_HOPS) return 'MaxTransferHopCountExceeded';
  if (!target) return 'MessagingEntityNotFound';
  if (target.settings.disabled) return 'MessagingEntityDisabled';
  message.hops++;
  target.enqueue(message);
  return undefined;
}

// Creates an entity, or changes its settings.
function put(settings) {
  const key = settings.path.toLowerCase();
  if (entities.has(key)) {
    entities.get(key).settings = settings;
  } else if (settings.kind === 'Topic') {
    entities.set(key, new Topic(settings));
  } else {
    const queue = new Queue(settings);
    queue.deadLetters = new Queue({ lockMillis: settings.lockMillis });
    queue.transferDeadLetters = new Queue({ lockMillis: settings.lockMillis });
    queue.deadLetters.parent = queue;
    entities.set(key, queue).set(`${key}/$deadletterqueue`, queue.deadLetters);
    entities.set(`${key}/$transfer/$deadletterqueue`, queue.transferDeadLetters);
    if (settings.kind === 'Subscription') find(key.split('/subscriptions/')[0]).subscriptions.add(queue);
  }
}

// Sets the rule at topic/Subscriptions/name/Rules/rule. Without a filter, deletes it.
function setRule(path, filter) {
  const [subscription, name] = path.toLowerCase().split('/rules/');
  if (filter) find(subscription).rules.set(name, filter);
  else find(subscription).rules.delete(name);
}

function count(path) {
  const { messages, deadLetters, transferDeadLetters } = find(path);
  return { Active: messages?.size, DeadLetter: deadLetters?.messages.size, TransferDeadLetter: transferDeadLetters?.messages.size };
}

function remove(path) {
  if (/\/rules\//i.test(path)) setRule(path);
  const removed = entities.get(path.toLowerCase());
  for (const entity of entities.values()) entity.subscriptions?.delete(removed);
  for (const key of entities.keys()) if (`${key}/`.startsWith(`${path.toLowerCase()}/`)) entities.delete(key);
}

// Frees the locks of a connection that has gone, without counting a delivery.
function disconnect(connection) {
  for (const entity of entities.values()) {
    if (!(entity instanceof Queue)) continue;
    for (const reader of entity.readers) if (reader.connection === connection) entity.leave(reader);
    entity.settleAll((reader) => reader.connection === connection, 'released');
  }
}

module.exports = { Queue, Refusal, count, disconnect, find, put, remove, setRule };
