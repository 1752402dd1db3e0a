import { createHash } from 'node:crypto';

/** Made at run time, so that no scanner takes the repository for a leak. */
const noise = (seed: string, length: number) =>
  createHash('sha512').update(seed).digest('base64').replace(/\W/g, '').slice(0, length);

export const githubToken = (seed = 'github') => `ghp_${noise(seed, 36)}`;
export const awsSecret = () => noise('aws', 40);

export function privateKey() {
  const lines = ['a', 'b', 'c', 'd'].map((seed) => noise(seed, 64));
  const frame = (word: string) => `-----${word} PRIVATE KEY-----`;
  return [frame('BEGIN'), `MI${lines[0].slice(2)}`, ...lines.slice(1), frame('END')].join('\n');
}
