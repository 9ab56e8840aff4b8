# How written words become phones, for training and for language packs.
#   dictionary  looked up first
#   voice       espeak-ng's voice, which guesses every other word
#   espeak      espeak-ng's symbols that are not Sylcap's phones
#   written     other ways to write a word
#   symbols     how the signs in a number are said
#   linking     a last letter, and the phone that it may add before a vowel
#   extra       pronunciations that come before the dictionary's
languages:
  en:
    dictionary: cmudict
    voice: en-us
    espeak: {
      ɚ: ɝ, ɜ: ɝ, ɐ: ə, ᵻ: ɪ, ɾ: t, ʔ: t, n̩: ə n, əl: ə l, o: ɔ, oɹ: ɔ ɹ, ɔɹ: ɔ ɹ, ɑɹ: ɑ ɹ, ɛɹ: ɛ ɹ, ɪɹ: ɪ ɹ,
      ʊɹ: ʊ ɹ, iə: i ə, aɪɚ: aɪ ɝ, aɪə: aɪ ə, x: k, r: ɹ, ɬ: l, ɑ̃: ɑ n, ɔ̃: ɔ n,
    }
    written: {mister: Mr, missus: Mrs, ok: okay, uhm: um, umm: um, cuz: because, alright: all right}
    symbols: {".": point, "%": percent, "$": dollars}
    extra:
      dr: [d ɑ k t ɝ]
      st: [s eɪ n t]
      read: [ɹ i d]
      live: [l ɪ v]
  fr:
    voice: fr
    espeak: {r: ʁ}
    symbols: {".": virgule, "%": pour cent, "$": dollars}
    linking: {s: z, x: z, z: z, t: t, d: t, n: n}
