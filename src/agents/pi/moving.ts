import path from 'node:path';
import { Immovable, type Carrying, type Relinker } from '../../model/moving';
import { textAt } from '../../system/json';
import { withMember } from '../../system/json-document';
import type { Store } from '../kit/description';
import { ownFile, sharedFile } from '../kit/footprints';
import { firstLineOf, pathAt, replacingStart, type Replacement } from '../kit/moving';
import type { PiSession } from './list';
import { idInName, isProjectFolder, projectFolderName, sessionsOf } from './places';
import { OWN_NAME } from './temp-files';

// Pi lists a project's folder, and refuses a session whose header names a folder that is gone.

async function headerFor(
  transcript: string,
  cwd: string,
  followSource: (source: string) => string,
): Promise<Replacement[]> {
  const { bytes, record } = await firstLineOf(transcript);
  if (record?.type !== 'session')
    throw new Immovable('Its header is damaged, so Pi cannot open it. Export it instead.');
  const header = withMember(bytes.toString('utf8'), ['cwd'], cwd);
  const source = textAt(record, 'parentSession');
  const text = source ? withMember(header, ['parentSession'], followSource(source)) : header;
  return replacingStart(transcript, bytes, text);
}

/** The picker shows a fork below its source by that path. */
function besideIfItWas(source: string, formerCwd: string | null, folder: string): string {
  const [name = '', parent] = source.split(/[\\/]/).reverse();
  return parent === projectFolderName(formerCwd) ? path.join(folder, name) : source;
}

export function relinker(): Relinker<PiSession> {
  return {
    async session({ location, cwd }, _parts, to) {
      const former = path.dirname(location);
      // A folder that a setting names holds the sessions of every project.
      const folder = isProjectFolder(former)
        ? path.join(path.dirname(former), projectFolderName(to))
        : former;
      const target = path.join(folder, path.basename(location));
      const header = await headerFor(location, to, (source) => besideIfItWas(source, cwd, folder));
      return {
        steps: [
          { does: 'move', path: location, to: target },
          ...header.map((step) => ({ ...step, path: target })),
        ],
      };
    },
  };
}

export function carrying([main, ...others]: readonly [Store, ...Store[]]): Carrying {
  const chosen = others.find(({ origin }) => origin === 'other')?.folder;
  return {
    placeOf: (file, location) => `${file === location ? 'project' : 'temp'}/${path.basename(file)}`,
    landings: () => (carried, project) => {
      const folder = chosen ?? path.join(sessionsOf(main.folder), projectFolderName(project));
      return {
        partAt(place) {
          const own = pathAt(place, ['project', folder], (name) => /^\w[\w.-]*\.jsonl$/.test(name));
          const isOutput = (name: string): boolean =>
            !name.includes('/') && OWN_NAME.test(`/${name}`);
          const output = pathAt(place, ['temp', main.env.tmpdir], isOutput);
          return own ? ownFile(own) : output ? sharedFile(output) : undefined;
        },
        async adapt({ ownFiles, location, locate }) {
          const file = locate(location) ?? '';
          const id = textAt((await firstLineOf(file)).record, 'id') ?? idInName(location);
          if (id !== carried.sessionId || ownFiles.length !== 1)
            throw new Error("it holds another session's transcript");
          if (project === null) return {};
          const followSource = (source: string): string =>
            besideIfItWas(source, carried.cwd, folder);
          return { steps: await headerFor(file, project, followSource) };
        },
      };
    },
  };
}
