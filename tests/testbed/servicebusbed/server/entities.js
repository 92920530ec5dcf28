// Queues, topics and subscriptions: locks, sessions, dead-lettering and duplicate detection.
'use strict';

const { randomBytes } = require('node:crypto');
const { types } = require('rhea');
const { Message } = require('./message');

const MAX_ID_LENGTH = 128;

// Entities by lower-case path.
const entities = new Map();

class Refusal extends Error {
  constructor(condition, description) {
    super(description);
    this.amqp = { condition, description };
  }
}

function find(path) {
  const entity = entities.get(path.toLowerCase());
  if (!entity) throw new Refusal('amqp:not-found', `The messaging entity '${path}' could not be found.`);
  return entity;
}

// What producers send to. A batch is stored whole or not at all.
class Target {
  constructor(settings) {
    this.settings = settings;
    this.seen = new Map();
  }

  send(messages) {
    const { requiresSession, partitioned, dedupMillis } = this.settings;
    for (const message of messages) {
      if (typeof message.id === 'string' && message.id.length > MAX_ID_LENGTH) {
        throw new Refusal('com.microsoft:argument-out-of-range', 'The message id is too long.');
      }
      if (requiresSession && message.session == null) throw new Refusal('amqp:not-allowed', 'The SessionId was not set on a message.');
    }
    const partitions = new Set(messages.map((message) => message.partitionKey ?? (dedupMillis ? message.id : null)));
    if (partitioned && partitions.size > 1) throw new Refusal('amqp:not-allowed', 'A batch must stay within one partition.');
    for (const message of messages) {
      if (dedupMillis && message.id != null) {
        const id = JSON.stringify(message.id);
        if (this.seen.get(id) > Date.now() - dedupMillis) continue;
        this.seen.set(id, Date.now());
      }
      this.enqueue(message);
    }
  }
}

class Topic extends Target {
  subscriptions = new Set();

  enqueue(message) {
    for (const subscription of this.subscriptions) subscription.enqueue(new Message(message.buffer));
  }
}

// A queue, a subscription or a sub-queue. A reader is {credit(), deliver(message, token),
// connection}, and on a session entity also {granted(session)}.
class Queue extends Target {
  messages = new Set();
  locks = new Map();
  readers = new Set();
  sessions = new Map();
  sequence = 0;

  enqueue(message) {
    message.annotate('x-opt-sequence-number', types.wrap_long(++this.sequence));
    message.annotate('x-opt-enqueued-time', types.wrap_timestamp(Date.now()));
    message.expires = message.ttl ? Date.now() + message.ttl : Infinity;
    const { forwardTo, requiresSession } = this.settings;
    if (forwardTo) this.forward(message, forwardTo);
    else if (requiresSession && message.session == null) this.deadLetter(message, { DeadLetterReason: 'Session ID is null.' });
    else this.store(message);
  }

  store(message) {
    this.messages.add(message);
    this.wake();
  }

  forward(message, path) {
    const target = entities.get(path.toLowerCase());
    if (target && !target.settings.disabled) {
      target.enqueue(message);
    } else {
      message.setProperty('DeadLetterReason', 'MessagingEntityDisabled');
      this.transferDeadLetters.store(message);
    }
  }

  deadLetter(message, properties) {
    this.messages.delete(message);
    for (const [name, value] of Object.entries(properties)) message.setProperty(name, value);
    if (this.settings.forwardDeadLettersTo) {
      message.annotate('x-opt-deadletter-source', types.wrap_string(this.settings.path));
      this.forward(message, this.settings.forwardDeadLettersTo);
    } else {
      this.deadLetters.store(message);
    }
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
    entities.set(key, queue).set(`${key}/$deadletterqueue`, queue.deadLetters);
    entities.set(`${key}/$transfer/$deadletterqueue`, queue.transferDeadLetters);
    if (settings.kind === 'Subscription') find(key.split('/subscriptions/')[0]).subscriptions.add(queue);
  }
}

function remove(path) {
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

module.exports = { Queue, Refusal, disconnect, find, put, remove };
