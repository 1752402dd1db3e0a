import path from 'node:path';
import * as vscode from 'vscode';
import { unpackQuestion } from '../core/questions';
import type { Outcome, Session } from '../model/result';
import { abbreviateHome } from '../system/environment';
import { projectName } from '../system/paths';
import { Changes } from './changes';
import { chooseFolder, pathOnThisMachine } from './folder-picker';
import { confirmWithModal } from './modal';
import { notify, subjectOf } from './notifications';
import { showDetails } from './pages/details';
import { withControls } from './progress';
import { refOf } from './refs';
import type { Services } from './services';
import { openFolders } from './workspace';

const ARCHIVES = { 'Packed sessions': ['gz', 'tgz', 'tar'] };

export async function pack(services: Services, sessions: readonly Session[]): Promise<void> {
  const { registry, machine } = services;
  // Not in the workspace by default, where it could be committed by accident.
  const name = `sessions-${new Date().toISOString().slice(0, 10)}.tar.gz`;
  const target = await vscode.window.showSaveDialog({
    title: `Pack ${subjectOf(sessions)} into`,
    defaultUri: vscode.Uri.file(path.join(machine.home, name)),
  });
  if (!target) return;
  const request = { select: sessions.map(refOf), to: pathOnThisMachine(target) };
  const { outcomes } = await new Changes(services).run(
    (controls) => registry.pack(request, controls),
    { asked: sessions },
  );
  const packed = outcomes.filter(({ outcome }) => outcome === 'packed');
  const file = abbreviateHome(machine, request.to);
  announce(
    services,
    packed,
    `Packed ${subjectOf(packed)} into ${file}. A purge does not remove this copy.`,
  );
}

export async function unpack(services: Services): Promise<void> {
  const { registry, machine } = services;
  const chosen = await vscode.window.showOpenDialog({
    title: 'Unpack Sessions',
    defaultUri: vscode.Uri.file(machine.home),
    filters: ARCHIVES,
    openLabel: 'Unpack',
  });
  if (!chosen?.[0]) return;
  const file = pathOnThisMachine(chosen[0]);
  const { sessions, missing } = await withControls((controls) =>
    registry.inspectPack(file, controls),
  );
  const map: [string, string][] = [];
  for (const { folder, suggestion } of missing) {
    const namesakes = openFolders().filter((each) => projectName(each) === projectName(folder));
    const suggested = [
      ...(suggestion ? [{ folder: suggestion, reason: 'The same place in this home' }] : []),
      ...namesakes.flatMap((each) =>
        each === suggestion ? [] : { folder: each, reason: 'It has the same name' },
      ),
    ];
    const to = await chooseFolder(machine, folder, { suggested, mayWait: !suggestion });
    if (to === undefined) return;
    if (to !== null) map.push([folder, to]);
  }
  if ((await confirmWithModal(await unpackQuestion(sessions))) !== 'accepted') return;
  const { outcomes } = await new Changes(services).run(
    (controls) => registry.unpack({ file, map }, controls),
    { asked: [] },
  );
  const unpacked = outcomes.filter(({ outcome }) => outcome === 'unpacked');
  const kept = outcomes.filter(({ outcome }) => outcome === 'already_active');
  const sentences = [
    unpacked.length > 0 && `Unpacked ${subjectOf(unpacked)}.`,
    kept.length > 0 &&
      `${subjectOf(kept)} ${kept.length === 1 ? 'was' : 'were'} here already, and did not change.`,
  ];
  announce(services, [...unpacked, ...kept], sentences.filter(Boolean).join(' '));
}

function announce(services: Services, done: readonly Outcome[], text: string): void {
  if (done.length === 0) return;
  const notable = done.filter(
    ({ outcome, reason, remaining }) => outcome !== 'already_active' && (reason ?? remaining),
  );
  notify(services, 'Information', text, {
    ...(notable.length > 0 && { Details: () => showDetails(services, notable) }),
  });
}
