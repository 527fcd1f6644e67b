import { expect, test } from 'vitest';
import { requireSupportedNode } from '../../companion/config/node-version';

test('a Node version below the minimum is rejected with both versions', () => {
  expect(() => requireSupportedNode('24.16.0')).toThrow(/requires Node 26 or newer.*is Node 24\.16\.0/);
});

test('the minimum Node version is accepted', () => {
  expect(() => requireSupportedNode('26.0.0')).not.toThrow();
});
