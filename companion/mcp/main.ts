import type { AppPaths } from '../config/app-paths';
import { Ontology } from '../ontology/ontology';
import { readMcpLaunchConfig } from '../providers/mcp-launch-config';
import type { ToolSession } from '../tools/tool';
import { createInteractiveSession } from './interactive-session';
import { createRunSession } from './run-session';
import { serveTools } from './server';

export function serveClient(appPaths: AppPaths): Promise<void> {
  return serveSession(appPaths, (ontology) => createInteractiveSession(ontology, appPaths));
}

export function serveRun(launchConfigFile: string): Promise<void> {
  const launchConfig = readMcpLaunchConfig(launchConfigFile);
  return serveSession(launchConfig.home, (ontology) => createRunSession(ontology, launchConfig));
}

async function serveSession(appPaths: AppPaths, createSession: (ontology: Ontology) => ToolSession): Promise<void> {
  const ontology = new Ontology(appPaths.storeFile, { actor: 'mcp' });
  // A commit subscription makes `ontology` reload types that the user defines while a client is connected.
  ontology.onCommit(() => undefined);
  try {
    await serveTools(ontology, appPaths, createSession(ontology));
  } finally {
    ontology.close();
  }
}
