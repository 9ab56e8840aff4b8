format: 2
unclear: "[inaudible]"

# How each phone, and a few runs of phones, are respelled. The single phones are the language's inventory.
# Where two share their letters, the letters are read as the first.
letters: {
  a: a, e: é, ɛ: è, i: i, o: o, ɔ: o, u: ou, y: u, ø: eu, œ: eu, ə: e, ɑ̃: an, ɛ̃: in, ɔ̃: on, œ̃: un, j: y, w: w, ɥ: u,
  p: p, b: b, t: t, d: d, k: k, ɡ: g, f: f, v: v, s: s, z: z, ʃ: ch, ʒ: j, m: m, n: n, ɲ: gn, ŋ: ng, l: l, ʁ: r,
  w a: oi, w ɛ̃: oin, w i: oui, w a n: oinn, j ɛ̃: yin, ɡ i: gui, ɡ e: gué, ɡ ɛ: guè, ɡ ə: gue, ɡ ø: gueu, ɡ œ: gueu,
  ɡ ɛ̃: guin, a n: ann, i n: inn, ɔ n: onn, o n: ônn, y n: unn, a m: amm, i m: imm, ɔ m: omm, o m: ômm, y m: umm,
  a j: aï, ɛ j: eil, œ j: euil, u j: ouil, i j: iy,
}
# A reader would take these for silent at the end of a syllable.
endings: {t: tt, d: dd, s: ss, z: zz, p: pp, ɡ: gg}
# A syllable that runs across words is written whole, with the second of them.
linked: true
# No space is written after a word that ends in an apostrophe, or before one that starts with a hyphen: l'ami, dit-il.
joins: true
# These marks take a no-break space before them.
spaced_marks: "?!:;"

# How the signs in a number are said.
symbols: {",": virgule, ".": point, "%": pour cent, "$": dollars, "€": euros, h: heures}

# The consonants that may start a syllable.
onsets: [
  p, b, t, d, k, ɡ, f, v, s, z, ʃ, ʒ, m, n, ɲ, l, ʁ, j, w, ɥ,
  p l, b l, k l, ɡ l, f l, p ʁ, b ʁ, t ʁ, d ʁ, k ʁ, ɡ ʁ, f ʁ, v ʁ,
  p j, b j, t j, d j, k j, ɡ j, f j, v j, s j, z j, ʃ j, ʒ j, m j, n j, l j, ʁ j,
  p w, b w, t w, d w, k w, ɡ w, f w, v w, s w, z w, ʃ w, ʒ w, m w, n w, ɲ w, l w, ʁ w,
  p ɥ, b ɥ, t ɥ, d ɥ, k ɥ, ɡ ɥ, f ɥ, s ɥ, z ɥ, ʒ ɥ, m ɥ, n ɥ, l ɥ, ʁ ɥ,
  p l w, ɡ l w, t ʁ w, d ʁ w, k ʁ w, f ʁ w, p ʁ w, p l ɥ, b ʁ ɥ, t ʁ ɥ, f ʁ ɥ,
]

# Charged, in nats, for writing a word in syllables instead of choosing known words.
unknown_cost: 2

search:
  words:
    draft: {language: 0.8, unit_bonus: 0, blank_cost: 1.5, beam: 10, width: 20, token_beam: 7}
    review: {language: 1, unit_bonus: 0, blank_cost: 2.2, beam: 13, width: 36, token_beam: 9}
  words-small:
    draft: {language: 0.8, unit_bonus: 0, blank_cost: 1.5, beam: 10, width: 20, token_beam: 7}
    review: {language: 1, unit_bonus: 0, blank_cost: 2.2, beam: 13, width: 36, token_beam: 9}
  syllables:
    draft: {language: 0.55, unit_bonus: 0.5, blank_cost: 1.3, beam: 7, width: 12, token_beam: 5}
    review: {language: 0.55, unit_bonus: 0.5, blank_cost: 1.3, beam: 10, width: 32, token_beam: 8}
  phones:
    draft: {language: 0.45, unit_bonus: 0.8, beam: 6, width: 12, token_beam: 5}
    review: {language: 0.45, unit_bonus: 0.8, beam: 7, width: 16, token_beam: 6}
