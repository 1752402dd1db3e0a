import { GeminiProject, START } from '../../fixtures/gemini-cli';
import { keepsThePromises } from '../../support/promises';

describe('Gemini CLI: a session', () => {
  keepsThePromises((home) => {
    const project = new GeminiProject(home.root);
    const other = project.session({ prompt: 'CANARY-other' });
    project.log(other.id, 'CANARY-other', { time: START - 1000 });
    const { id } = project.fullSession('CANARY-gone');
    project.log(other.id, 'CANARY-other again', { time: START + 1000 });
    return { id, canary: 'CANARY-gone', state: () => project.state() };
  });
});
