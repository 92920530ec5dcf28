// Subscription rules. SQL filters are limited to comparisons, division, AND and OR.
'use strict';

class FilterError extends Error {}

// Looks up "sys.Name", "user.name" or "name". Names ignore case.
function lookUp(message, name) {
  const lower = name.toLowerCase();
  if (lower.startsWith('sys.')) return message.system[lower.slice(4)];
  for (const [key, { value }] of message.applicationProperties) if (key.toLowerCase() === lower.replace(/^user\./, '')) return value;
  return undefined;
}

function operand(message, text) {
  const [left, divisor] = text.startsWith("'") ? [text] : text.split('/').map((part) => part.trim());
  if (divisor !== undefined) {
    if (operand(message, divisor) === 0) throw new FilterError('Attempted to divide by zero.');
    return operand(message, left) / operand(message, divisor);
  }
  if (left.startsWith("'")) return left.slice(1, -1);
  return /^\d/.test(left) ? Number(left) : lookUp(message, left);
}

const COMPARISONS = { '=': (a, b) => a === b, '<>': (a, b) => a !== b, '>': (a, b) => a > b, '<': (a, b) => a < b };

// A comparison with a missing property is unknown, which does not match.
function compare(message, term) {
  const [, left, operator, right] = term.match(/^\s*(.+?)\s*(<>|[=<>])\s*(.+?)\s*$/);
  const [a, b] = [operand(message, left), operand(message, right)];
  return a != null && b != null && COMPARISONS[operator](a, b);
}

// A rule is {sql} or {equals: {name: text}}. A failing rule throws FilterError.
function matches(rule, message) {
  if (rule.sql) return rule.sql.split(/ OR /i).some((part) => part.split(/ AND /i).every((term) => compare(message, term)));
  return Object.entries(rule.equals).every(([name, wanted]) => String(lookUp(message, name)) === wanted);
}

module.exports = { FilterError, matches };
