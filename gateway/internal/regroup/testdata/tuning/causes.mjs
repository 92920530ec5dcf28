// Fails in many ways. See ../README.md.
/* global Buffer, console, fetch, URL */

import assert from "node:assert";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";

const server = http.createServer((request, response) => response.writeHead(Number(request.url.split("/")[1])).end()).listen(0, "127.0.0.1");
await once(server, "listening");

/** @param {string} message */
function fail(message) {
  throw new Error(message);
}

/** @param {string[]} fields */
function causes([name, word, bad, id, number, sentence, city]) {
  const order = { id };
  const found = {
    json: () => JSON.parse(`{"name": ${word}, "city": "${city}"}`),
    "json end": () => JSON.parse(`{"name": "${name}"`),
    bigint: () => BigInt(`${word}x`),
    url: () => new URL(word),
    date: () => new Date(`x${word}`).toISOString(),
    file: () => fs.readFileSync(`/nonexistent/${city}/${word}.json`),
    "buffer size": () => Buffer.alloc(-Number(number)),
    "buffer type": () => Buffer.alloc(word),
    locale: () => new Intl.NumberFormat("en", { style: "currency", currency: `${word}xx` }),
    zone: () => new Intl.DateTimeFormat("en", { timeZone: `${word}x` }),
    equal: () => assert.strictEqual(Number(number), 0),
    function: () => order.total(),
    product: () => fail(`Product "${name}" is out of stock`),
    coupon: () => fail(`Coupon code ${word.toUpperCase()}${number} has expired`),
    amount: () => fail(`Invalid amount: ${JSON.stringify(bad)}`),
    host: () => fail(`getaddrinfo ENOTFOUND ${word}.shop.example`),
    payload: () => fail(`Cannot handle ${JSON.stringify({ name, sentence, number })}`),
    expired: () => fail(`Token of ${word}@example.com expired on ${new Date(Number(number) * 1e9).toUTCString()}`),
  };
  for (const key of ["price", "street", "sku", "vatId", "zip", "total"]) found[`undefined ${key}`] = () => order.customer[key];
  for (const why of ["insufficient funds", "card expired", "suspected fraud", "limit exceeded", "invalid account", "do not honor"]) {
    found[`declined ${why}`] = () => fail(`Payment ${id} declined: ${why}`);
  }
  for (const status of [401, 404, 409, 422, 502, 503]) {
    found[`status ${status}`] = async () => {
      const response = await fetch(`http://127.0.0.1:${server.address().port}/${status}/${word}?city=${encodeURIComponent(city)}`);
      fail(`Request to ${response.url} failed with status code ${response.status}`);
    };
  }
  return found;
}

for (const line of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  for (const [cause, run] of Object.entries(causes(line.split("\t")))) {
    try {
      await run();
    } catch (error) {
      console.log([cause, error.name, error.message.replaceAll(/\s/g, " ")].join("\t"));
    }
  }
}
server.close();
server.closeAllConnections();
