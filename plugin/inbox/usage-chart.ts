import { formatCount } from '../../shared/pluralize';
import { formatCost } from '../components/format';
import type { NoteSummary } from '../state/note-summary';

const DAY_COUNT = 14;

export interface DailyUsage {
  readonly start: number;
  runs: number;
  cost: number;
}

/**
 * Sums runs and cost per day. A work note stores only totals, so all its runs are attributed to the start date of the
 * latest run.
 */
export function computeDailyUsage(entries: Iterable<NoteSummary>, now: number): DailyUsage[] {
  const today = new Date(now);
  const days = Array.from({ length: DAY_COUNT }, (_, index) => ({
    start: new Date(today.getFullYear(), today.getMonth(), today.getDate() - (DAY_COUNT - 1 - index)).getTime(),
    runs: 0,
    cost: 0,
  }));
  for (const { started, runCount, cost, isIgnored } of entries) {
    const day = started !== null && !isIgnored && days.findLast(({ start }) => start <= started);
    if (!day) continue;
    day.runs += runCount;
    day.cost += cost;
  }
  return days;
}

export function renderUsageChart(parent: HTMLElement, days: readonly DailyUsage[]): void {
  if (!days.some(({ runs }) => runs > 0)) return;
  parent.createEl('h3', { text: `Last ${DAY_COUNT} days` });
  renderBars(parent, days, 'runs', (runs) => formatCount(runs, 'run'));
  if (days.some(({ cost }) => cost > 0)) renderBars(parent, days, 'cost', formatCost);
  const axis = parent.createDiv({ cls: 'errand-axis', attr: { 'aria-hidden': true } });
  for (const text of [formatDate(days[0]?.start ?? 0), 'Today']) axis.createSpan({ text });
}

function renderBars(
  parent: HTMLElement,
  days: readonly DailyUsage[],
  metric: 'runs' | 'cost',
  formatValue: (value: number) => string,
): void {
  const values = days.map((day) => day[metric]);
  const maxValue = Math.max(...values);
  const caption = parent.createDiv('errand-axis');
  caption.createEl('strong', { text: formatValue(values.reduce((sum, value) => sum + value)) });
  caption.createSpan({ text: `maximum ${formatValue(maxValue)} per day` });
  const bars = parent.createDiv('errand-bars');
  for (const day of days)
    bars
      .createDiv({ attr: { role: 'img', 'aria-label': `${formatDate(day.start)}: ${formatValue(day[metric])}` } })
      .setCssProps({ '--errand-share': String(day[metric] / maxValue) });
}

function formatDate(time: number): string {
  return new Date(time).toLocaleDateString(undefined, { day: 'numeric', month: 'short' });
}
