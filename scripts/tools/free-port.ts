import { once } from 'node:events';
import net from 'node:net';

/** A loopback port that is free now, for a program that cannot choose its own. */
export async function freePort(): Promise<number> {
  const probe = net.createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as net.AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
