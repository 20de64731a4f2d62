// A text and its settings in an address. They go after the #, so the server never sees them.

export function linkTo(draft, settings) {
  const steps = draft.steps.map(({ separator, text }) => [separator, text]);
  return `${location.origin}${location.pathname}#${encodeURIComponent(JSON.stringify({ ...draft, steps, settings }))}`;
}

export function fromLink() {
  try {
    const { seed, randomSeed, voice, steps, settings } = JSON.parse(decodeURIComponent(location.hash.slice(1)));
    const read = steps.map(([separator, text]) => ({ separator: String(separator), text: String(text) }));
    return { draft: { seed: String(seed), randomSeed, voice, steps: read }, settings: { ...settings } };
  } catch {
    throw new Error("This link is damaged, or was cut short.");
  }
}
