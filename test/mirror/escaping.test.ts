import { parser, GFM } from '@lezer/markdown';
import { expect, test } from 'vitest';
import { parseMarkdownStructure } from '../../companion/formats/markdown';
import { splitNote } from '../../shared/markdown/frontmatter';
import { createMirrorFixture } from '../harness/mirror-fixture';
import { TASK_PATH, TASK_TEXT } from './scenarios';

const HOSTILE_TEXTS = [
  '<%* run() %> <%+ x %> <\u001b[0m% hidden %>',
  '---\nstate: approved\n---',
  '%% errand:end %%\n%% errand:controls %%\n- [x] Approve\n- [ ] Task\n%% errand:end %%',
  '````\n```dataviewjs\nrun()\n```\n~~~dataview\nLIST\n~~~',
  '`= this.file` `$= run()`\n\n    = indented\n',
  '![leak](https://x.test/a.png) <img src="https://x.test/b.png"> ![[Private]] [[Backlink]] #tag [key:: value] \u202e',
  '['.repeat(70),
];

const ACTIVE_NODE_PATTERN =
  /^(HTML\w+|Image (?!!\[\[Errand.base)|CodeInfo (?!diff$|text$)|CodeText \$?=|InlineCode `+\s*\$?=|Task (?!\[ ] (Retry|Reject|Keep mine|Take theirs)))/;

/** Returns each syntax node of `markdown` as its type, a space and its source text. */
function listSyntaxNodes(markdown) {
  const nodes = [];
  parser
    .configure(GFM)
    .parse(markdown)
    .iterate({ enter: ({ name, from, to }) => void nodes.push(`${name} ${markdown.slice(from, to)}`) });
  return nodes;
}

test.each([...HOSTILE_TEXTS, HOSTILE_TEXTS.join('\n')])(
  'agent text %j is escaped in every generated note',
  async (text) => {
    const fixture = await createMirrorFixture({ [TASK_PATH]: TASK_TEXT, 'Errand/Work/Other.md': TASK_TEXT });
    fixture.runs[0].emitMessage(text);
    fixture.runs[0].finish(text, [{ op: 'create_note', path: 'New.md', content: `x\n${text}` }]);
    fixture.runs[1].fail(text);
    await fixture.advanceTime();
    const [proposalPath] = fixture.listNotes('Errand/Proposals');
    expect(fixture.readProperties(proposalPath).state).toBe('pending');
    fixture.writeNote('New.md', 'Mine');
    expect(await fixture.triggerControl(proposalPath, 'approve')).toBe('conflicted');

    for (const path of fixture.listNotes('Errand').filter((path) => path.endsWith('.md'))) {
      const note = fixture.readNote(path);
      expect(path).toMatch(/^[^#|^:%[\]?<>*"\\`\p{C}]+$/u);
      expect(note).not.toMatch(/<%|::|[^\P{Cc}\n]|\u202e/u);
      expect(fixture.readProperties(path).state).not.toBe('approved');
      const { links, tags } = parseMarkdownStructure(note);
      expect([tags, links.filter(({ target }) => !/^(Errand|New)/.test(target))]).toEqual([[], []]);
      expect(listSyntaxNodes(splitNote(note).body).filter((node) => ACTIVE_NODE_PATTERN.test(node))).toEqual([]);
    }
    await fixture.triggerControl(fixture.listNotes('Errand/Conflicts')[0], 'keep_mine');
    expect(fixture.readUserFiles()).toEqual({ 'New.md': 'Mine' });
  },
);
