import { z } from 'zod';
import { withoutValues } from '../core/secrets/find';
import { SCAN_LIMITS } from '../core/wording';
import { countOf } from '../system/text';
import { defineTool, READS, REMOVES } from './definition';
import { filterOf, filters, ids, scopeOf, twinScope } from './inputs';
import { DATA_NOTICE, findings, forModel, result } from './outputs';
import { replyTo } from './result-reply';
import { briefWarnings, fullest } from './room';

const MOST_SECRETS = 10;

export const findSecrets = defineTool({
  name: 'find_secrets',
  title: 'Find Secrets',
  summary: "Find keys and passwords in coding agents' sessions, masked",
  icon: 'key',
  description:
    'List the sessions, live or in the trash, that hold API keys, tokens or passwords. Values are masked. ' +
    'Changes nothing. redact_secrets takes them out.',
  input: z.strictObject(filters),
  output: findings,
  annotations: READS,
  async run(input, context) {
    const { signal } = context.controls;
    const scan = await context.registry.findSecrets(filterOf(input), { signal });
    signal?.throwIfAborted();
    const total = scan.findings.length;
    return fullest(total, context, (count) => ({
      summary:
        `Recognised secrets in ${total} of ${countOf(scan.scanned, 'session')}` +
        `${count < total ? `; the first ${count} are listed, and a filter shows others` : ''}. ${SCAN_LIMITS}`,
      data: {
        findings: scan.findings
          .slice(0, count)
          .map(withoutValues)
          .map(({ session, secrets, canRedact }) => ({
            session: forModel(session),
            secrets: secrets.slice(0, MOST_SECRETS),
            ...(secrets.length > MOST_SECRETS && { omittedSecrets: secrets.length - MOST_SECRETS }),
            canRedact,
          })),
        total,
        scanned: scan.scanned,
        warnings: briefWarnings(scan.warnings),
        notice: DATA_NOTICE,
      },
    }));
  },
});

export const redactSecrets = defineTool({
  name: 'redact_secrets',
  title: 'Redact Secrets',
  summary: 'Overwrite the secrets in sessions for good, after asking',
  icon: 'eye-closed',
  description:
    'Overwrite the secrets that find_secrets recognises in closed sessions, with no undo. The sessions stay ' +
    'and resume. The tool itself asks the person. Tell them to rotate each key, and name what is `remaining`.',
  input: z.strictObject({ session_ids: ids.min(1), ...twinScope }),
  output: result,
  annotations: REMOVES,
  async run(input, context) {
    const select = input.session_ids.map((id) => ({ id, ...scopeOf(input) }));
    return replyTo(
      await context.registry.redact({ select, caller: context.caller }, context.controls),
      context,
      '',
    );
  },
});
