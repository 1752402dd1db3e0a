import { isUtf8 } from 'node:buffer';
import { groupBy, Multiset } from '../../../system/collections';
import { exists } from '../../../system/files';
import { parseJson, textAt } from '../../../system/json';
import { withMember } from '../../../system/json-document';
import { splitLines } from '../../../system/lines';
import { projectKey } from '../../../system/paths';
import { rewriteFile } from '../../../system/rewrite';
import { withAgentLock } from '../agent-lock';
import { editDocument, readDocument } from '../documents';
import { ReturningRecords } from '../saved-records';
import { orderOf, ownerLookup } from '../selector';
import { makeUnlessThere } from './in-files';
import type { Handler, StepOf } from './taken';

export const setPaths: Handler<StepOf<'set-path'>> = async (group, scope) => {
  const [{ step: first }] = group;
  const { part } = first;
  if (!(await exists(part.path))) return;
  for (const { step, undo } of group) undo.push({ ...step, from: step.to, to: step.from });
  const lookups = [...groupBy(group, ({ step }) => step.field).values()].map((own) =>
    ownerLookup(own, ({ step }) => step.part.where),
  );
  const edit = (json: string): string => {
    const record = parseJson(json);
    return lookups.reduce((text, ownerOf) => {
      const step = ownerOf(record)?.step;
      const fits = step && projectKey(textAt(record, step.field) ?? '') === projectKey(step.from);
      return fits ? withMember(text, [step.field], step.to) : text;
    }, json);
  };
  if (part.kind === 'entries')
    return editDocument(part, scope, async (document) => {
      const members = document.membersAt(part.at) ?? [];
      const edited = members.map((member) => ({ ...member, text: edit(member.text) }));
      if (edited.length > 0) document.setMembersAt(part.at, edited);
    });
  await withAgentLock(part.path, part.lock, scope.env, (assertHeld) =>
    rewriteFile(part.path, async ({ chunks, write }) => {
      for await (const lines of splitLines(chunks)) {
        const edited = lines.map(({ bytes, oversized }) =>
          oversized || !isUtf8(bytes) ? bytes : Buffer.from(edit(bytes.toString('utf8'))),
        );
        await write(Buffer.concat(edited));
      }
      assertHeld();
    }),
  );
};

/** They are in the new list before they leave the old one. */
export const moveEntries: Handler<StepOf<'move-entries'>> = async (group, scope) => {
  const [{ step: first }] = group;
  const { part, to, empty } = first;
  for (const { step, undo } of group)
    undo.push({ ...step, part: { ...step.part, path: to }, to: part.path });
  const ownerOf = ownerLookup(group, ({ step }) => step.part.where);
  const isMoving = ({ text }: { text: string }): boolean => ownerOf(parseJson(text)) !== undefined;
  const orderIn = (text: string): number | undefined => orderOf(parseJson(text), part.orderBy);
  const moving = (await readDocument(part))?.membersAt(part.at)?.filter(isMoving) ?? [];
  if (moving.length === 0) return;

  await makeUnlessThere(to, empty);
  await editDocument({ ...part, path: to }, scope, async (document) => {
    const members = document.membersAt(part.at);
    if (!members) throw new Error(`${to} is damaged`);
    const identityOf = (text: string): string => JSON.stringify(parseJson(text));
    const present = new Multiset();
    for (const { text } of members) present.add(identityOf(text));
    const missing = moving
      .filter(({ text }) => !present.take(identityOf(text)))
      .map(({ text }, index) => ({ text, index, keptBefore: 0, order: orderIn(text) }));
    const arriving = new ReturningRecords(missing, false);
    const merged = members.flatMap((member, index) => [
      ...arriving.before(index, () => orderIn(member.text)),
      member,
    ]);
    document.setMembersAt(part.at, [...merged, ...arriving.rest()]);
  });
  await editDocument(part, scope, async (document) => {
    const moved = new Set(moving.map(({ text }) => text));
    const staying = document.membersAt(part.at)?.filter(({ text }) => !moved.has(text));
    if (staying) document.setMembersAt(part.at, staying);
  });
};
