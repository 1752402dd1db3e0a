import * as z from 'zod/mini';
import { valueAt } from '../../system/json';
import { RegistryError } from '../outcomes';

/** The version of tombstones and of `trash.json`. */
export const FORMAT = 1;

/**
 * For the few records that release 0.1.0, which may share the registry, would act on wrongly. It
 * leaves them alone, as it does any newer format.
 */
export const GUARDED_FORMAT = 1.1;

export function refuseNewerFormat(file: string, stored: unknown): void {
  const format = valueAt(stored, 'format');
  if (typeof format !== 'number' || format <= GUARDED_FORMAT) return;
  throw new RegistryError(
    'registry/newer-format',
    `${file} has format ${format}, from a newer Session Registry. It is left alone; update to use it.`,
  );
}

export const isoTime = z.string().check(z.refine((text) => !Number.isNaN(Date.parse(text))));
