// A Connect Four engine: alpha-beta search, spoken to in lines over standard input and output.
//
//   in:  DEPTH SEED COLUMN COLUMN ...    the moves so far, each from 0 to 6
//   out: COLUMN MICROSECONDS             its move, and the CPU time that this took

import { createInterface } from "node:readline";

const COLUMNS = 7;
const ROWS = 6;
const WIN = 1000;
const DIRECTIONS = [
  [1, 0],
  [0, 1],
  [1, 1],
  [1, -1],
];

/** Whether the top stone of this column is in a line of four. The board is a list of columns, each from the bottom. */
function wins(board, column) {
  const row = board[column].length - 1;
  const reach = (dx, dy, steps = 1) =>
    board[column + steps * dx]?.[row + steps * dy] === board[column][row] ? reach(dx, dy, steps + 1) : steps - 1;
  return DIRECTIONS.some(([dx, dy]) => reach(dx, dy) + reach(-dx, -dy) >= 3);
}

/** The best of the moves in `order`, and its value to the mover. A quick win is worth more than a slow one. */
function search(board, mover, depth, order, alpha, beta) {
  let best = null;
  for (const column of order.filter((column) => board[column].length < ROWS)) {
    board[column].push(mover);
    let value = 0;
    if (wins(board, column)) value = WIN + depth;
    else if (depth > 1) value = -search(board, 1 - mover, depth - 1, order, -beta, -alpha).value;
    board[column].pop();
    if (best === null || value > best.value) best = { column, value };
    alpha = Math.max(alpha, value);
    if (alpha >= beta) break;
  }
  return best ?? { column: null, value: 0 };
}

/** The middle columns first, give or take some noise from the seed, so that games differ and can be repeated. */
function columnOrder(seed) {
  const keys = Array.from({ length: COLUMNS }, (_, column) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.abs(column - 3) + (3 * seed) / 2 ** 32;
  });
  return [...keys.keys()].sort((one, other) => keys[one] - keys[other]);
}

for await (const line of createInterface({ input: process.stdin })) {
  const started = process.cpuUsage();
  const [depth, seed, ...moves] = line.trim().split(" ").map(Number);
  const board = Array.from({ length: COLUMNS }, () => []);
  moves.forEach((column, turn) => board[column].push(turn % 2));
  const { column } = search(board, moves.length % 2, depth, columnOrder(seed), -Infinity, Infinity);
  const { user, system } = process.cpuUsage(started);
  console.log(column, user + system);
}
