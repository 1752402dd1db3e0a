import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { read, sha256, write } from '../support/files';
import { newHome } from '../support/home';
import { faultInMessages, signatureOf } from './model/history-checks';
import { PERMISSIONS, realClaude } from './real-claude';
import { openTerminal } from './terminal';

/** Noise, which does not compress. */
function png(side: number) {
  const chunk = (name: string, data: Buffer) => {
    const [body, ends] = [Buffer.concat([Buffer.from(name), data]), Buffer.alloc(8)];
    ends.writeUInt32BE(data.length);
    ends.writeUInt32BE(crc32(body), 4);
    return Buffer.concat([ends.subarray(0, 4), body, ends.subarray(4)]);
  };
  const header = Buffer.from([
    0,
    0,
    side >> 8,
    side & 255,
    0,
    0,
    side >> 8,
    side & 255,
    8,
    2,
    0,
    0,
    0,
  ]);
  const rows = Array.from({ length: side }, () =>
    Buffer.concat([Buffer.of(0), randomBytes(3 * side)]),
  );
  const chunks = [
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(Buffer.concat(rows))),
    chunk('IEND', Buffer.alloc(0)),
  ];
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...chunks]);
}

/** Repeats the real call that read the image, and its result, each time under new ids. */
function repeatImage(transcript: string, bytes: number) {
  const lines = read(transcript).trimEnd().split('\n');
  const records = lines.map((line) => JSON.parse(line));
  const at = records.findIndex(({ toolUseResult }) => toolUseResult?.file?.base64);
  const [call, result] = [records.find(({ uuid }) => uuid === records[at].parentUuid), records[at]];
  const [callId, messageId] = [result.message.content[0].tool_use_id, call.message.id];
  fs.writeFileSync(transcript, `${lines.slice(0, at + 1).join('\n')}\n`);
  let last = result.uuid;
  for (let copy = 0; fs.statSync(transcript).size < bytes; copy++) {
    const [asked, answered] = [randomUUID(), randomUUID()];
    const pair = `${JSON.stringify({ ...call, parentUuid: last })}\n${JSON.stringify(result)}\n`;
    const renamed = {
      [call.uuid]: asked,
      [callId]: `${callId}${copy}`,
      [messageId]: `${messageId}${copy}`,
    };
    const own = pair.replace(new RegExp(Object.keys(renamed).join('|'), 'g'), (id) => renamed[id]);
    fs.appendFileSync(transcript, own.replace(`"uuid":"${result.uuid}"`, `"uuid":"${answered}"`));
    last = answered;
  }
  const rest = lines.slice(at + 1).join('\n');
  fs.appendFileSync(
    transcript,
    `${rest.replaceAll(`"parentUuid":"${result.uuid}"`, `"parentUuid":"${last}"`)}\n`,
  );
}

describe('a shrunk session of the real Claude Code', () => {
  it('goes from 300 MB to under 10 MB, resumes with every word, and has its original in the trash', async () => {
    const home = newHome();
    const { model, cwd, program, converse, run } = await realClaude(home);
    model.check = faultInMessages;
    const file_path = write(path.join(cwd, 'screen.png'), png(340));
    const cue = model.script(
      { tool: 'Read', input: { file_path } },
      { tool: 'Bash', input: { command: 'seq 5000' }, thinking: 'Now the numbers' },
      { tool: 'Bash', input: { command: 'seq 50000' } },
      { text: 'The screen shows noise.' },
    );
    const id = await converse(`${cue} Look at the screen`);
    for (const turn of ['second', 'third', 'fourth'])
      await run(
        '-p',
        `${model.script({ text: `The ${turn} answer.` })} The ${turn} prompt`,
        '--resume',
        id,
        ...PERMISSIONS,
      );
    const { location } = await home.json('show', id);
    repeatImage(location, 300e6);
    const original = sha256(fs.readFileSync(location));

    const [{ savedBytes }] = (await home.json('shrink', id, '--dry-run')).planned;
    const before = (await home.json('show', id)).bytes;
    const [shrunk] = (await home.json('shrink', id, '--yes')).outcomes;
    const after = (await home.json('show', id)).bytes;
    assert.deepEqual([shrunk.outcome, before - after], ['shrunk', savedBytes]);
    assert.ok(before > 300e6 && after < 10e6, `${before} to ${after}`);

    const { status, stdout } = await run('-p', 'again', '--resume', id);
    assert.deepEqual([status, model.refusals], [0, []], stdout);
    assert.match(
      model.lastRequest,
      /Look at the screen.*An image of.*The screen shows noise.*second prompt.*third answer.*fourth answer.*again/s,
    );
    assert.ok(model.lastRequest.includes(signatureOf('Now the numbers')));
    const terminal = openTerminal(home, cwd, [program, '--resume', id]);
    await terminal.shows(/The screen shows noise.*The fourth answer/s);
    await terminal.close();

    assert.equal((await home.json('delete', id)).outcomes[0].outcome, 'deleted');
    assert.equal((await home.json('restore', shrunk.deletionId)).outcomes[0].outcome, 'restored');
    assert.equal(sha256(fs.readFileSync(location)), original);
  });
});
