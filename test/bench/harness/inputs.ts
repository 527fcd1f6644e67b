let state = Number(process.env.SEED) >>> 0;

/** Returns a pseudorandom number in [0, 1). The sequence is determined by SEED. */
export function getRandom() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
}

export const pickRandom = (items) => items[Math.floor(getRandom() * items.length)];

const generateSyllable = () => pickRandom('bdfgklmnprstvz') + pickRandom('aeiou');
const WORDS = Array.from({ length: 30_000 }, (_, rank) =>
  Array.from({ length: rank < 100 ? 2 : 3 + (rank % 2) }, generateSyllable).join(''),
);

/** Returns a word with Zipf-distributed frequency, as in natural language. */
export const generateWord = () => WORDS[Math.floor(WORDS.length ** getRandom()) - 1];

export function generateProse(length) {
  let text = '';
  while (text.length < length)
    text += `${Array.from({ length: 12 }, generateWord).join(' ')}.${getRandom() < 0.25 ? '\n\n' : ' '}`;
  return `${text.trimEnd()}\n`;
}

/** Returns `count` notes of about 2 KB, 100 per folder, with properties, tags, 3 links and 1 unlinked mention each. */
export function generateNotes(count) {
  const titles = Array.from({ length: count }, (_, index) => `${pickRandom(WORDS)} ${pickRandom(WORDS)} ${index}`);
  const generateNote = (title) =>
    `---\ntags: [${generateWord()}]\nrating: ${pickRandom('12345')}\n---\n# ${title}\n\n${generateProse(500 + getRandom() * 2500)}\n` +
    `See [[${pickRandom(titles)}]], [[${pickRandom(titles)}]] and [[${pickRandom(titles)}]], then ${pickRandom(titles)} too. #${generateWord()}\n`;
  return Object.fromEntries(
    titles.map((title, index) => [`Notes/${Math.floor(index / 100)}/${title}.md`, generateNote(title)]),
  );
}
