import fc from 'fast-check';
import { expect, test } from 'vitest';
import { landingOrder } from '../../src/scheduling/landing-order.ts';

const conflictOf = (pairs) => (a, b) => pairs.some((pair) => pair.includes(a) && pair.includes(b) && a !== b);

/** A task that conflicts with one that has landed goes back to its agent, and lands after the rest. */
function resolutions(order, conflict) {
  const landed = [];
  for (const id of order) if (!landed.some((other) => conflict(id, other))) landed.push(id);
  return order.length - landed.length;
}

const permutations = (ids) =>
  ids.length < 2
    ? [ids]
    : ids.flatMap((id) => permutations(ids.filter((other) => other !== id)).map((rest) => [id, ...rest]));

test('no order needs fewer resolutions', () => {
  const ids = [...'abcdef'];
  const orders = permutations(ids);
  const graphs = fc.array(fc.tuple(fc.constantFrom(...ids), fc.constantFrom(...ids)), { maxLength: 12 });
  fc.assert(
    fc.property(graphs, (pairs) => {
      const conflict = conflictOf(pairs);
      const order = landingOrder(ids, conflict);
      expect(order.toSorted()).toEqual(ids);
      expect(resolutions(order, conflict)).toBe(Math.min(...orders.map((other) => resolutions(other, conflict))));
    }),
    { seed: 18, numRuns: 50 },
  );
});

test('ties keep the given order', () => {
  expect(landingOrder([...'abcd'], conflictOf(['ab', 'cd']))).toEqual([...'acbd']);
});

test('among a hundred tasks, one that conflicts with all the others goes last', () => {
  const ids = Array.from({ length: 100 }, (_, index) => String(index));
  expect(landingOrder(ids, (a, b) => a === '0' || b === '0')).toEqual([...ids.slice(1), '0']);
});
