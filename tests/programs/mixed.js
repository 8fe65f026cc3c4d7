// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Work for Node.js with thousands of distinct stacks: JSON, regular expressions, sorting and maps.

function tree(depth) {
  if (depth <= 0) return { value: Math.random() };
  return { left: tree(depth - 1), list: [1, 2, `x${Math.random()}`], right: tree(depth - 2) };
}

function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

for (;;) {
  const text = JSON.stringify(tree(12));
  JSON.parse(text);
  text.replace(/[0-9]+/g, (digits) => `${digits.length}`).split(",").sort();
  const names = new Map();
  for (let i = 0; i < 3000; i++) names.set(`key${i}`, i);
  fibonacci(20);
}
