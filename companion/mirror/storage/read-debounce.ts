/** A save can be read partially written, so a file must be unmodified for this long before it is read. */
export const READ_DEBOUNCE_MS = 40;
