format: 2
unclear: "[unclear]"

# How each phone, and a few runs of phones, are respelled. The single phones are the language's inventory.
letters: {
  æ: a, ɛ: e, ɪ: i, ə: u, ʌ: uh, ʊ: uu, ɑ: ah, ɔ: aw, ɝ: er, i: ee, u: oo, eɪ: ay, aɪ: igh, oʊ: oh, aʊ: ow, ɔɪ: oy,
  b: b, tʃ: ch, d: d, ð: dh, f: f, ɡ: g, h: h, dʒ: j, k: k, l: l, m: m, n: n, ŋ: ng, p: p, ɹ: r, s: s, ʃ: sh, t: t,
  θ: th, v: v, w: w, j: y, z: z, ʒ: zh,
  ɑ ɹ: ar, ɔ ɹ: or, ɛ ɹ: air, ɪ ɹ: ear, æ ɹ: arr, ŋ k: nk,
}

# How the signs in a number are said.
symbols: {".": point, "%": percent, "$": dollars}

# The consonants that may start a syllable.
onsets: [
  b, tʃ, d, ð, f, ɡ, h, dʒ, k, l, m, n, p, ɹ, s, ʃ, t, θ, v, w, j, z, ʒ,
  b l, b ɹ, b j, d ɹ, d w, f l, f ɹ, f j, ɡ l, ɡ ɹ, ɡ w, ɡ j, h j, h w, k l, k ɹ, k w, k j, m j, p l, p ɹ, p j,
  s k, s l, s m, s n, s p, s t, s w, s k ɹ, s k w, s k j, s p l, s p ɹ, s p j, s t ɹ, ʃ ɹ, t ɹ, t w, θ ɹ, θ w, v j,
]

# Charged, in nats, for writing a word in syllables instead of choosing known words.
unknown_cost: 2

search:
  words:
    draft: {language: 0.75, unit_bonus: 0, blank_cost: 1, beam: 11, width: 32, token_beam: 8}
    review: {language: 0.95, unit_bonus: 0, blank_cost: 1, beam: 13, width: 40, token_beam: 9}
  words-small:
    draft: {language: 0.75, unit_bonus: 0, blank_cost: 1, beam: 10, width: 20, token_beam: 7}
    review: {language: 0.95, unit_bonus: 0, blank_cost: 1, beam: 13, width: 40, token_beam: 9}
  syllables:
    draft: {language: 0.55, unit_bonus: 1, blank_cost: 0.5, beam: 7, width: 12, token_beam: 5}
    review: {language: 0.55, unit_bonus: 1, blank_cost: 0.5, beam: 10, width: 32, token_beam: 8}
  phones:
    draft: {language: 0.45, unit_bonus: 0.8, beam: 6, width: 12, token_beam: 5}
    review: {language: 0.45, unit_bonus: 0.8, beam: 7, width: 16, token_beam: 6}
