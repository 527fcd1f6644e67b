/** A minimal command that loads commander and SQLite, as a baseline for startup time. */
import Sqlite from 'better-sqlite3';
import { Command } from 'commander';

new Command().action(() => console.log(new Sqlite(':memory:').pragma('user_version'))).parse();
