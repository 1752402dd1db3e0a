const KIND =
  'Literal[value=/^(owned|lines|entries|record|rows|postgres|compact|log|blob|marker|leftover|worktree)$/]';

const BRANCHES = [
  `BinaryExpression:has(Identifier[name='kind']) > ${KIND}`,
  `SwitchStatement:matches([discriminant.name='kind'], [discriminant.property.name='kind']) > SwitchCase > ${KIND}`,
  `CallExpression[callee.property.name='includes']:has(Identifier[name='kind']) ArrayExpression > ${KIND}`,
];

export const partKinds = {
  create: (context) => ({
    [BRANCHES.join(', ')]: (node) =>
      context.report({
        node,
        message: "Only core/parts branches on a part's kind. Ask core/parts/traits.ts.",
      }),
  }),
};
