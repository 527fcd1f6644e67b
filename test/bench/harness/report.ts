const formatNumber = (value) => Number(value.toPrecision(3)).toLocaleString('en', { maximumSignificantDigits: 3 });
const formatAmount = (value, unit) => `${formatNumber(value)}${unit === '%' ? '' : ' '}${unit}`;

function sendRow(measure, errandCell, baselineCell, ratio, target, isMet) {
  process.send({
    row: [measure, errandCell, baselineCell, ratio, target ?? '', target ? (isMet ? 'met' : 'missed') : ''],
  });
}

/** Reports a duration. The target is `baselineMs / ms >= targetRatio`. */
export function reportSpeedup(measure, ms, baselineName, baselineMs, targetRatio) {
  const ratio = baselineMs / ms;
  const baselineCell = `${baselineName}, ${formatAmount(baselineMs, 'ms')}`;
  sendRow(
    measure,
    formatAmount(ms, 'ms'),
    baselineCell,
    `${formatNumber(ratio)}x faster`,
    targetRatio && `${targetRatio}x`,
    ratio >= targetRatio,
  );
}

/** Reports a cost. The target is `value / baselineValue <= targetRatio`. */
export function reportCostRatio(measure, value, unit, baselineName, baselineValue, targetRatio) {
  const ratio = value / baselineValue;
  const baselineCell = `${baselineName}, ${formatAmount(baselineValue, unit)}`;
  sendRow(
    measure,
    formatAmount(value, unit),
    baselineCell,
    `${formatNumber(ratio)}x`,
    targetRatio && `within ${targetRatio}x`,
    ratio <= targetRatio,
  );
}

/** Reports a rate. The target is `rate / baselineRate >= targetRatio`. */
export function reportThroughput(measure, rate, baselineName, baselineRate, targetRatio) {
  const ratio = rate / baselineRate;
  const baselineCell = `${baselineName}, ${formatAmount(baselineRate, 'a second')}`;
  sendRow(
    measure,
    formatAmount(rate, 'a second'),
    baselineCell,
    `${formatNumber(ratio)}x`,
    targetRatio && `at least ${targetRatio}x`,
    ratio >= targetRatio,
  );
}

export function reportMinimum(measure, value, unit, min) {
  sendRow(measure, formatAmount(value, unit), '', '', `at least ${formatNumber(min)}`, value >= min);
}

export function reportMaximum(measure, value, unit, max) {
  sendRow(measure, formatAmount(value, unit), '', '', `at most ${formatAmount(max, unit)}`, value <= max);
}

/** Lets the next scenario start while this one only waits. */
export function releaseScheduler() {
  process.send({});
}
