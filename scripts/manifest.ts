// usage: npm run manifest
// Writes `contributes.languageModelTools` in package.json from the tools' definitions.
import fs from 'node:fs';
import { TOOLS } from '../src/tools';
import { jsonSchemaOf } from '../src/tools/definition';
import { editorToolName } from '../src/tools/names';

export function languageModelTools(): object[] {
  return TOOLS.map(({ name, title, summary, description, icon, input }) => ({
    name: editorToolName(name),
    toolReferenceName: name,
    displayName: title,
    userDescription: summary,
    modelDescription: description,
    icon: `$(${icon})`,
    canBeReferencedInPrompt: true,
    when: "config.sessionRegistry.chatTools == 'languageModelTools'",
    inputSchema: jsonSchemaOf(input, 'input'),
  }));
}

if (require.main === module) {
  const manifest = JSON.parse(fs.readFileSync('package.json', 'utf8'));
  manifest.contributes.languageModelTools = languageModelTools();
  fs.writeFileSync('package.json', `${JSON.stringify(manifest, null, 2)}\n`);
}
