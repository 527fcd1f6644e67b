/**
 * For `npm install -g git+URL`. npm prepares the clone with an install that wrongly stays global. That fetches no
 * build tools, and without --install-links it leaves a link to the clone, which is then deleted, as the package.
 */
import { execSync } from 'node:child_process';

const { npm_config_global: global, npm_config_install_links: installLinks, _PACOTE_NO_PREPARE_: fromGit } = process.env;

if (global === 'true' && fromGit) {
  if (installLinks !== 'true') {
    console.error('To install Errand globally from git, add --install-links. Without it npm leaves a broken install.');
    process.exit(1);
  }
  execSync('npm ci --global=false --prefix . --ignore-scripts', { stdio: 'inherit' });
}
