// A chat agent whose model is scripted: `CALL <tool> <json>` makes it call that tool and repeat the result.
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const vscode = require('vscode');

const inHome = (name) => path.join(os.homedir(), 'editor', name);
const textOf = (parts) => parts.map((part) => part.value ?? '').join('');

const provider = {
  provideLanguageModelChatInformation: () => [
    {
      id: 'scripted',
      name: 'Scripted',
      family: 'scripted',
      version: '1',
      maxInputTokens: 1e6,
      maxOutputTokens: 1e6,
      capabilities: { toolCalling: true },
    },
  ],
  provideTokenCount: async () => 1,
  async provideLanguageModelChatResponse(_model, messages, { tools = [] }, progress) {
    const said = textOf(messages.at(-1).content);
    const [, wanted, input] = /^CALL (\S+) (.*)/.exec(said) ?? [];
    const tool = wanted && tools.find(({ name }) => name.endsWith(wanted));
    progress.report(
      tool
        ? new vscode.LanguageModelToolCallPart('call', tool.name, JSON.parse(input))
        : new vscode.LanguageModelTextPart(`Heard: ${said.split('\n')[0]}`),
    );
  },
};

async function respond({ prompt, model, toolInvocationToken }, { history }, stream, token) {
  const turn = {
    earlier: history.flatMap((each) => each.prompt ?? []),
    tools: vscode.lm.tools.map(({ name }) => name),
  };
  for (let said = prompt; said;) {
    const response = await model.sendRequest(
      [vscode.LanguageModelChatMessage.User(said)],
      { tools: [...vscode.lm.tools] },
      token,
    );
    said = undefined;
    for await (const part of response.stream) {
      if (part instanceof vscode.LanguageModelTextPart) stream.markdown(part.value);
      if (!(part instanceof vscode.LanguageModelToolCallPart)) continue;
      const invoking = vscode.lm.invokeTool(
        part.name,
        { input: part.input, toolInvocationToken },
        token,
      );
      said = turn.result = await invoking.then(({ content }) => textOf(content), String);
    }
  }
  fs.writeFileSync(inHome('chat-turn.json'), JSON.stringify(turn));
}

exports.activate = ({ subscriptions }) => {
  subscriptions.push(
    vscode.lm.registerLanguageModelChatProvider('scripted', provider),
    vscode.chat.createChatParticipant('scripted.agent', respond),
    vscode.commands.registerCommand('scripted.toggle', () => {
      const settings = vscode.workspace.getConfiguration('sessionRegistry');
      return settings.update(
        'chatTools',
        settings.get('chatTools') === 'none' ? undefined : 'none',
        true,
      );
    }),
    vscode.commands.registerCommand('scripted.new', async () => {
      await vscode.commands.executeCommand('workbench.action.chat.open');
      await vscode.commands.executeCommand('workbench.action.chat.newChat');
      fs.writeFileSync(inHome('chat-opened'), '');
    }),
    vscode.commands.registerCommand('scripted.send', async () => {
      const query = `@scripted ${fs.readFileSync(inHome('chat-prompt.txt'), 'utf8')}`;
      await vscode.commands.executeCommand('workbench.mcp.startServer', '*', {
        waitForLiveTools: true,
      });
      await vscode.lm.selectChatModels({ vendor: 'scripted' });
      await vscode.commands.executeCommand('workbench.action.chat.open', {
        query,
        modelSelector: { vendor: 'scripted' },
      });
    }),
  );
};
