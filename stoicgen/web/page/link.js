// A text and its settings in an address. They go after the #, so the server never sees them.

import { isBlank } from "./draft.js";

const LONGEST = 2_000_000; // Chromium opens no longer one

export function linkTo({ seed, randomSeed, voice, steps }, settings) {
  const texts = steps.map(({ separator, text, guide }) => (guide ? [separator, text, guide] : [separator, text]));
  const held = encodeURIComponent(JSON.stringify({ seed, randomSeed, voice, steps: texts, settings }));
  if (held.length > LONGEST) throw new Error("This text is too long for a link. Copy the text instead.");
  return `${location.origin}${location.pathname}#${held}`;
}

export function fromLink() {
  try {
    const { seed, randomSeed, voice, steps, settings } = JSON.parse(decodeURIComponent(location.hash.slice(1)));
    return {
      origin: {
        seed: String(seed),
        randomSeed: Number.isSafeInteger(randomSeed) ? Math.abs(randomSeed) : null,
        voice: settings.voice ? null : voice,
      },
      steps: steps
        .map(([separator, text, guide]) => ({ separator: String(separator), text: String(text), guide, isShared: true }))
        .filter(({ text }) => !isBlank(text)),
      settings: { ...settings, guide: false }, // only the user turns the guide on
    };
  } catch {
    throw new Error("This link is damaged, or was cut short.");
  }
}
