import type { Redaction } from '../../model/agent';
import type { Secret } from '../../system/secrets/secret';
import type { ValueFinder } from '../../system/secrets/value-finder';
import type { Context } from '../context';
import { placeOfFile, visitText } from '../parts/overwrite';
import type { TextPlace } from '../parts/overwrite/visitor';
import { patchOf, type Patch } from './patches';
import { planOverwriting, planRelease } from './stretches';

/** A place, and what a survey has found in it. */
export interface SurveyedPlace extends TextPlace {
  redaction: Redaction;
  /** In a record of our own, only this is text. */
  onlyField?: string;
  held: Set<Secret>;
  /** One for each occurrence that its patches remove. */
  overwritten: Secret[];
  patches: Patch[];
  /** Why an occurrence stays. */
  whyLeft?: string;
  error?: unknown;
}

export function toSurvey(place: TextPlace, redaction: Redaction): SurveyedPlace {
  return { ...place, redaction, held: new Set(), overwritten: [], patches: [] };
}

export function ownRecord(file: string, onlyField: string, redaction: Redaction): SurveyedPlace {
  return { ...toSurvey(placeOfFile(file), redaction), onlyField };
}

/** Reads these places, and notes on each what a redaction would overwrite there. */
export async function survey(
  context: Context,
  places: readonly SurveyedPlace[],
  finder: ValueFinder,
  signal?: AbortSignal,
): Promise<void> {
  /** The place in which the last record, or one shortly before it, was unsealed. */
  let unsealedIn: SurveyedPlace | undefined;
  const errors = await visitText(context, places, {
    writes: false,
    mayChange(bytes) {
      signal?.throwIfAborted();
      return unsealedIn !== undefined || finder.isIn(bytes);
    },
    change(place, bytes, shape) {
      const occurrences = finder.occurrencesIn(bytes);
      for (const { secret } of occurrences) place.held.add(secret);
      const { stretches, done, whyLeft } = planOverwriting(bytes, occurrences, shape, place);
      const released = unsealedIn === place ? planRelease(bytes, place.redaction) : undefined;
      const isUnsealed = stretches.some(({ text }) => text !== undefined);
      unsealedIn =
        (released ?? isUnsealed) && place.redaction.release && shape.column === undefined
          ? place
          : undefined;
      const all = [...stretches, ...(released ?? [])];
      if (all.length > 0) place.patches.push(patchOf(bytes, all));
      for (const { secret } of done) place.overwritten.push(secret);
      place.whyLeft ??= whyLeft;
      return undefined;
    },
  });
  signal?.throwIfAborted();
  for (const [place, error] of errors) place.error = error;
}
