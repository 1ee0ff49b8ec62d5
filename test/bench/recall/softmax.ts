/** Fits weights so that, in each list, a softmax of the scores gives its right items the most probability. */

import { dot } from "../../../src/embed/vector.ts";

/** Pulls weights towards zero, so that a feature which few questions have cannot get a large one. */
const PENALTY = 0.3;
const STEPS = 7;

/** Solves `matrix · x = vector` in place, for a positive definite matrix. */
function solve(matrix, vector) {
  for (const [i, pivot] of matrix.entries())
    for (const [j, row] of matrix.entries()) {
      const factor = j === i ? 0 : row[i] / pivot[i];
      for (let k = i; k < row.length; k++) row[k] -= factor * pivot[k];
      vector[j] -= factor * vector[i];
    }
  return vector.map((value, i) => value / matrix[i][i]);
}

function addList({ rows, right, weight }, weights, gradient, curvature) {
  const size = weights.length;
  const odds = rows.map((row) => Math.exp(dot(row, weights)));
  const all = odds.reduce((sum, each) => sum + each, 0);
  const good = odds.reduce((sum, each, i) => sum + (right[i] ? each : 0), 0);
  const mean = new Float64Array(size);
  for (const [i, row] of rows.entries()) for (let k = 0; k < size; k++) mean[k] += (odds[i] / all) * row[k];
  for (const [i, row] of rows.entries()) {
    const chance = odds[i] / all;
    for (let k = 0; k < size; k++) {
      gradient[k] += weight * ((right[i] ? odds[i] / good : 0) - chance) * row[k];
      if (chance < 0.01) continue;
      const scaled = weight * chance * (row[k] - mean[k]);
      for (let l = 0; l < size; l++) curvature[k][l] += scaled * (row[l] - mean[l]);
    }
  }
}

/** Newton's method. A list is `{ features, right, weight }`, with an entry in the first two for each item. */
export function fitWeights(lists, names) {
  const dense = lists
    .filter(({ right }) => right.includes(true) && right.includes(false))
    .map((list) => ({ ...list, rows: list.features.map((item) => new Float32Array(names.map((name) => item[name]))) }));
  let weights = new Float32Array(names.length);
  for (let step = 0; step < STEPS; step++) {
    const gradient = weights.map((weight) => -PENALTY * weight);
    const curvature = names.map((_, k) => Float64Array.from(names, (_, l) => (k === l ? PENALTY : 0)));
    for (const list of dense) addList(list, weights, gradient, curvature);
    const change = solve(curvature, gradient);
    // The first full steps would overshoot.
    weights = weights.map((weight, k) => weight + (step < 2 ? 0.5 : 1) * change[k]);
  }
  return Object.fromEntries(names.map((name, k) => [name, Number(weights[k].toFixed(2))]));
}
