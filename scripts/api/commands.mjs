const choicesOf = ({ parseArg, argChoices = parseArg?.choices }) =>
  argChoices
    ?.map((choice) => JSON.stringify(choice))
    .sort()
    .join(" | ");
const defaultOf = ({ defaultValue: value }) => (value === undefined ? "" : ` (default ${JSON.stringify(value)})`);

/** A commander program's commands, arguments and flags. What its help hides is not promised. */
export function commandLines(command, above = []) {
  const words = [...above, command.name()];
  const path = words.join(" ");
  const help = command.createHelp();
  return [
    path,
    ...command.aliases().map((alias) => `${path} is also ${alias}`),
    ...command.registeredArguments.map((argument, at) => {
      const value = choicesOf(argument) ?? (argument.variadic ? "values" : "value");
      return `${path} <${at + 1}>${argument.required ? "" : "?"}: ${value}${defaultOf(argument)}`;
    }),
    ...command.options
      .filter((option) => !option.hidden)
      .flatMap((option) => {
        const takes = choicesOf(option) ?? (option.variadic ? "values" : "value");
        const value = option.required ? takes : option.optional ? `nothing | ${takes}` : "nothing";
        const flag = `${path} ${option.long ?? option.short}${option.mandatory ? "" : "?"}: ${value}${defaultOf(option)}`;
        return option.long && option.short ? [flag, `${path} ${option.long} is also ${option.short}`] : [flag];
      }),
    ...help
      .visibleCommands(command)
      .filter((inner) => command.commands.includes(inner))
      .flatMap((inner) => commandLines(inner, words)),
  ];
}
