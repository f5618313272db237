// Starts the language server, and starts it again when the choice of environment changes.

import { PVSC_EXTENSION_ID, PythonExtension } from "@vscode/python-extension";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { failureOf, type Launcher, programLauncher, pythonLauncher } from "./launchers";

const NAME = "flake8-effects";
const PATH_SETTING = `${NAME}.path`;
const DOCUMENTS = ["file", "untitled"].map((scheme) => ({ scheme, language: "python" }));

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel(NAME, { log: true });
  const python = await pythonExtension(log);
  let lastStart = Promise.resolve();
  const restart = () => {
    // One at a time, or two quick changes would leave two servers running.
    lastStart = lastStart.then(() => start(python, log)).catch((error) => log.error(error));
    return lastStart;
  };
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand(`${NAME}.restart`, restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(PATH_SETTING)) void restart();
    }),
  );
  python?.environments.onDidChangeActiveEnvironmentPath(restart, null, context.subscriptions);
  await restart();
}

export async function deactivate(): Promise<void> {
  const stopping = client;
  client = undefined;
  if (stopping?.isRunning()) await stopping.dispose();
}

async function pythonExtension(log: vscode.LogOutputChannel): Promise<PythonExtension | undefined> {
  try {
    return vscode.extensions.getExtension(PVSC_EXTENSION_ID) && (await PythonExtension.api());
  } catch (error) {
    log.warn(`The Python extension cannot say which environment is selected: ${error}`);
    return undefined;
  }
}

async function start(python: PythonExtension | undefined, log: vscode.LogOutputChannel) {
  await deactivate();
  const { launchers, advice } = await candidates(python);
  for (const launcher of launchers) {
    const failure = await failureOf(launcher);
    log.info(`${launcher.command} ${launcher.args.join(" ")}: ${failure ?? "starting"}`);
    if (!failure) {
      const options = { documentSelector: DOCUMENTS, outputChannel: log };
      client = new LanguageClient(NAME, NAME, launcher, options);
      return client.start();
    }
  }
  void offerHelp(advice, log);
}

async function candidates(
  python: PythonExtension | undefined,
): Promise<{ launchers: Launcher[]; advice: string }> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const program = vscode.workspace.getConfiguration().get<string>(PATH_SETTING)?.trim();
  if (program) {
    return {
      launchers: [programLauncher(program, folder?.fsPath)],
      advice: `${PATH_SETTING} names ${program}, which does not start. ${installing("pip")}`,
    };
  }
  const selected = python?.environments.getActiveEnvironmentPath(folder);
  const environment = selected && (await python?.environments.resolveEnvironment(selected));
  const interpreter = environment?.executable.uri?.fsPath;
  if (!interpreter) {
    return {
      launchers: [programLauncher(NAME)],
      advice: `The ${NAME} server does not start from PATH. ${installing("pip")}`,
    };
  }
  const pip = `${/\s/.test(interpreter) ? `"${interpreter}"` : interpreter} -m pip`;
  return {
    launchers: [pythonLauncher(interpreter), programLauncher(NAME)],
    advice: `The ${NAME} server is not in the selected environment. ${installing(pip)}`,
  };
}

function installing(pip: string): string {
  return `To install it (Python 3.11 or later), run this in a clone of ${NAME}: ${pip} install ".[lsp]"`;
}

async function offerHelp(advice: string, log: vscode.LogOutputChannel): Promise<void> {
  const actions: Record<string, () => unknown> = {
    "Try Again": () => vscode.commands.executeCommand(`${NAME}.restart`),
    "Set Path": () => vscode.commands.executeCommand("workbench.action.openSettings", PATH_SETTING),
    "Show Log": () => log.show(),
  };
  const choice = await vscode.window.showErrorMessage(advice, ...Object.keys(actions));
  if (choice) actions[choice]?.();
}
