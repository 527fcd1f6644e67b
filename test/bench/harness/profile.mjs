/** With PROFILE=DIR, each errand process writes a CPU profile to DIR. */
import { writeFileSync } from 'node:fs';
import { Session } from 'node:inspector';

const session = new Session();
session.connect();
session.post('Profiler.enable');
session.post('Profiler.start');
process.on('exit', () =>
  session.post('Profiler.stop', (_, { profile }) => {
    const command = process.argv.slice(2).find((argument) => /^[a-z]+$/.test(argument)) ?? 'script';
    writeFileSync(`${process.env.PROFILE}/${command}-${process.pid}.cpuprofile`, JSON.stringify(profile));
  }),
);
