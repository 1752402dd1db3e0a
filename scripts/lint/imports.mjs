import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';

/**
 * The project's own files that a text imports, each with the offsets of its mention. Imports of types
 * count too, which is why no ready-made ESLint plugin does this.
 */
function importsIn(file, text) {
  return ts.preProcessFile(text).importedFiles.flatMap(({ fileName, pos, end }) => {
    if (!fileName.startsWith('.')) return [];
    const base = path.resolve(path.dirname(file), fileName);
    const target = [`${base}.ts`, path.join(base, 'index.ts')].find((each) => fs.existsSync(each));
    return target ? { target, pos, end } : [];
  });
}

const parsed = new Map();

/** The files that a file on disk imports. An editor keeps ESLint running, so changes are noticed. */
export function targetsOf(file) {
  const { mtimeMs } = fs.statSync(file);
  if (parsed.get(file)?.mtimeMs !== mtimeMs) {
    const targets = importsIn(file, fs.readFileSync(file, 'utf8')).map(({ target }) => target);
    parsed.set(file, { mtimeMs, targets });
  }
  return parsed.get(file).targets;
}

/** Makes a rule of a function that says what is wrong with one import, if anything. */
export function importRule(faultOf) {
  return {
    create: (context) => ({
      Program() {
        const { filename, sourceCode } = context;
        for (const { target, pos, end } of importsIn(filename, sourceCode.text)) {
          const message = faultOf(filename, target, path.join(context.cwd, 'src'));
          const [start, stop] = [pos, end].map((index) => sourceCode.getLocFromIndex(index));
          if (message) context.report({ loc: { start, end: stop }, message });
        }
      },
    }),
  };
}
