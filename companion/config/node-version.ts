import { ErrandError } from '../../shared/error';

export const MIN_NODE_MAJOR = 26;

/** Throws if `version`, such as "24.1.0", is older than `MIN_NODE_MAJOR`. */
export function requireSupportedNode(version = process.versions.node): void {
  if (Number.parseInt(version, 10) < MIN_NODE_MAJOR)
    throw new ErrandError(
      'unsupported_node',
      `Errand requires Node ${MIN_NODE_MAJOR} or newer, but ${process.execPath} is Node ${version}.`,
      'Upgrade Node and reinstall Errand. If Errand runs as a service, run errand service install again.',
    );
}
