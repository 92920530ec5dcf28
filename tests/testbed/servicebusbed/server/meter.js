// The namespace's credits, and the counts that tests read.
'use strict';

const PERIOD_MILLIS = 1000;

const counts = { credits: 0, throttled: 0, connections: 0, mostLinkCredit: 0 };
let limit = Infinity;
let period = 0;
let left = 0;

function setLimit(credits) {
  [limit, period] = [credits, 0];
}

// Says whether an operation may run. As on Azure, credits are refilled each second.
function spend(cost) {
  const now = Math.floor(Date.now() / PERIOD_MILLIS);
  if (now !== period) [period, left] = [now, limit];
  if (cost > left) {
    counts.throttled++;
    return false;
  }
  left -= cost;
  counts.credits += cost;
  return true;
}

const untilRefill = () => PERIOD_MILLIS - (Date.now() % PERIOD_MILLIS);

module.exports = { counts, setLimit, spend, untilRefill };
