// Fails in many ways. See ../README.md.
/* global Buffer, console, Headers, TextDecoder */

import assert from "node:assert";
import crypto from "node:crypto";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import zlib from "node:zlib";

/** @param {string} message */
function fail(message) {
  throw new Error(message);
}

/** @param {string[]} fields */
function causes([name, word, bad, id, number, sentence, city]) {
  const order = Object.freeze({ id });
  const found = {
    gunzip: () => zlib.gunzipSync(Buffer.from(sentence)),
    "key length": () => crypto.createCipheriv("aes-256-cbc", word, Buffer.alloc(16)),
    encoding: () => Buffer.from(name, word),
    decoder: () => new TextDecoder(word),
    regexp: () => new RegExp(`(${word}`),
    uri: () => decodeURIComponent(`${word}%`),
    header: () => new Headers({ [`${name}:`]: "x" }),
    join: () => path.join("a", Number(number)),
    offset: () => Buffer.alloc(4).readInt32BE(Number(number)),
    repeat: () => word.repeat(-Number(number)),
    fraction: () => BigInt(Number(number) + 0.5),
    mkdir: () => fs.mkdirSync(`/nonexistent/${name}/${id}`),
    scandir: () => fs.readdirSync(`/nonexistent/${word}`),
    subnet: () => new net.BlockList().addAddress(word),
    frozen: () => (order.id = name),
    destructure: () => (({ total }) => total)(order.price),
    iterate: () => [...order.items],
    "in operator": () => "id" in name,
    match: () => assert.match(name, /^\d+$/),
    unit: () => new Intl.RelativeTimeFormat("en").format(1, word),
    seat: () => fail(`Seat ${number}A on the flight to ${city} is already taken by ${name}`),
    slug: () => fail(`Workspace '${word}' has no active plan`),
    price: () => fail(`price must be positive, got ${bad}`),
  };
  for (const code of ["ECONNRESET", "ETIMEDOUT", "ECONNREFUSED", "EPIPE", "EHOSTUNREACH"]) found[code] = () => fail(`connect ${code} 10.1.2.${number % 250}:443`);
  for (const status of [403, 429, 504]) found[`status ${status}`] = () => fail(`Upstream ${word}.partner.net answered ${status} after ${number}ms`);
  return found;
}

for (const line of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  for (const [cause, run] of Object.entries(causes(line.split("\t")))) {
    try {
      run();
    } catch (error) {
      console.log([cause, error.name, error.message.replaceAll(/\s/g, " ")].join("\t"));
    }
  }
}
