import type { Command, Help } from "commander";
import { ConfigurationError } from "../../core/errors.js";
import { suggest } from "../../core/suggest.js";

/** Commander's own help command answers an unknown name with the whole help and no reason. */
export function addHelp(program: Command): void {
  program
    .command("help")
    .description("show a command's flags and examples")
    .argument("[command]")
    .action((name: string | undefined) => {
      const names = program.commands.map((command) => command.name());
      const topic = name === undefined ? program : program.commands[names.indexOf(name)];
      if (!topic) throw new ConfigurationError(`There is no command "${name}". ${suggest(name ?? "", names)}`);
      topic.outputHelp();
    });
}

/** Commander would list the commands last, behind a screen of flags that only a prompt takes. */
export function formatOverview(program: Command, help: Help): string {
  const sections = <Item>(
    groups: Map<string, Item[]>,
    termOf: (item: Item) => string,
    about: (item: Item) => string,
  ): string[] => {
    const width = Math.max(...[...groups.values()].flat().map((item) => termOf(item).length));
    const format = (item: Item): string => help.formatItem(termOf(item), width, about(item), help);
    return [...groups].flatMap(([heading, items]) => help.formatItemList(heading, items.map(format), help));
  };
  const commands = help.groupItems([], help.visibleCommands(program), (command) => command.helpGroup());
  const options = help.groupItems([], help.visibleOptions(program), (option) => option.helpGroupHeading ?? "Options:");
  return [
    `Usage: ${help.commandUsage(program)}`,
    "",
    program.description(),
    "",
    ...sections(
      commands,
      (command) => command.name(),
      (command) => command.description(),
    ),
    "A prompt in place of a command runs one agent in this folder, with no gate.",
    "",
    ...sections(options, help.optionTerm, help.optionDescription),
  ].join("\n");
}

/** Adds to Commander's complaints about arguments what the command does take. */
export function explainUsage(parent: Command): void {
  for (const command of parent.commands) {
    explainUsage(command);
    command.exitOverride((error) => {
      const advice = adviceOn(error.code, command);
      if (advice) error.message = error.message.replace(/\.?$/, () => advice);
      throw error;
    });
  }
}

function adviceOn(code: string, command: Command): string | undefined {
  if (code === "commander.missingArgument") return `: ${command.registeredArguments[command.args.length]?.description}`;
  if (code !== "commander.excessArguments") return undefined;
  const takesInputs = command.options.some(({ long }) => long === "--input");
  return takesInputs ? ". Give a workflow's input as --input KEY=VALUE" : undefined;
}
