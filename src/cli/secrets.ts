import { RegistryError } from '../core/outcomes';
import { withoutValues } from '../core/secrets/find';
import { describeSecret, ROTATE, SCAN_LIMITS } from '../core/wording';
import type { Finding } from '../model/result';
import { messageOf } from '../system/errors';
import { sha256 } from '../system/files';
import { fs } from '../system/fs';
import { countOf, formatAge, oneLine } from '../system/text';
import { change, withControls } from './change';
import { textFitter } from './print';
import { filterOf, selectionOf } from './selection';
import { EXIT, type Command, type Surroundings } from './surroundings';

/** Each line of a file. Values are never arguments, which other processes and the shell's history can see. */
async function valuesIn(file: string | undefined): Promise<string[] | undefined> {
  if (file === undefined) return undefined;
  const bytes = await fs.readFile(file).catch((error: unknown) => {
    // Not its name, which may be a value that was given by mistake.
    const cause = messageOf(error).replace(/,.*/s, '');
    throw new RegistryError(
      'registry/bad-request',
      `--values takes a file, and that cannot be read: ${cause}.`,
    );
  });
  // Windows PowerShell's `>` writes UTF-16.
  const text = new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes);
  return text.split(/[\r\n]+/).flatMap((line) => line.trim() || []);
}

/** What `--dismiss` takes. It is made of nothing but what is printed. */
function idOf({ session, secrets }: Finding, index: number): string {
  return sha256(`${session.location} ${secrets[index]?.masked} ${index}`).slice(0, 8);
}

function findingView(finding: Finding, { env }: Surroundings): string[] {
  const { sessionId, agent, title, updatedAt, deletedAt } = finding.session;
  const when = deletedAt ? 'in the trash' : formatAge(updatedAt, env.now());
  return [
    oneLine(`${sessionId} · ${agent} · ${when} · ${title}`),
    ...finding.secrets.map(
      (secret, index) => `  ${idOf(finding, index)}  ${describeSecret(secret)}`,
    ),
    '',
  ];
}

export const secrets: Command = async (surroundings, _ids, flags) => {
  const { registry, terminal } = surroundings;
  if (flags.resetDismissed) await registry.dismissSecrets({ forgetAll: true });
  const request = { ...filterOf(flags), values: await valuesIn(flags.values) };
  if (flags.dismiss)
    await dismiss(
      surroundings,
      (await registry.findSecrets(filterOf(flags))).findings,
      flags.dismiss,
    );
  const fit = await textFitter(terminal.output);
  const scan = await withControls(surroundings, flags, (controls, line) =>
    registry.findSecrets(request, {
      ...controls,
      foundSecrets(finding) {
        if (!flags.json)
          void line.pausedFor(async () =>
            terminal.output.write(fit(findingView(finding, surroundings))),
          );
      },
    }),
  );
  const { findings, scanned, dismissed, cancelled, warnings } = scan;
  const shown = findings.map((finding) => {
    const { secrets: own, ...rest } = withoutValues(finding);
    return {
      ...rest,
      secrets: own.map((secret, index) => ({ ...secret, id: idOf(finding, index) })),
    };
  });
  const scope = `${countOf(scanned, 'session')}${cancelled ? ', before the scan was cancelled' : ''}`;
  const text = (): string[] => [
    findings.length > 0
      ? `Found secrets in ${findings.length} of ${scope}.`
      : `No secrets were recognised in ${scope}.`,
    ...(dismissed > 0
      ? [`Left out: ${countOf(dismissed, 'dismissed value')}. --reset-dismissed brings them back.`]
      : []),
    `${SCAN_LIMITS} To look for your own values, add --values FILE.`,
    ...(findings.length > 0
      ? [
          'To overwrite them: session-registry redact --all. For a false alarm, add --dismiss and its id.',
          ROTATE,
        ]
      : []),
  ];
  const status = cancelled ? EXIT.partlyDone : EXIT.done;
  return { status, json: { ...scan, findings: shown, limits: SCAN_LIMITS }, text, notes: warnings };
};

async function dismiss(
  { registry }: Surroundings,
  findings: readonly Finding[],
  ids: readonly string[],
): Promise<void> {
  const byId = new Map(
    findings.flatMap((finding) =>
      finding.secrets.map(({ value }, index) => [idOf(finding, index), value]),
    ),
  );
  const values = ids.flatMap((id) => byId.get(id) ?? []);
  if (values.length < ids.length)
    throw new RegistryError(
      'registry/bad-request',
      '--dismiss takes the ids that the last scan printed, and one of these is none. Scan again.',
    );
  await registry.dismissSecrets({ values });
}

export const redact: Command = async (surroundings, ids, flags) => {
  const request = {
    select: selectionOf(ids, flags),
    values: await valuesIn(flags.values),
    dryRun: flags.dryRun,
    caller: {},
  };
  return change(surroundings, flags, (controls) => surroundings.registry.redact(request, controls));
};
