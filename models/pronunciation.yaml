# How written words become phones, for training and for language packs.
#   dictionary  looked up first
#   voice       espeak-ng's voice, which guesses every other word
#   espeak      espeak-ng's symbols that are not Sylcap's phones
#   written     other ways to write a word
#   symbols     how the signs in a number are said
#   rewrite     regular expressions, and what takes their place in the text
#   elided      words that end in an apostrophe. With these, a hyphen also stays on the word after it.
#   extra       pronunciations that come before the dictionary's
#   only        pronunciations that replace the dictionary's
#   alike       phones that scoring does not tell apart, since dictionaries and speakers disagree about them
languages:
  en:
    dictionary: cmudict
    voice: en-us
    alike: {ə: ʌ}
    espeak: {
      ɚ: ɝ, ɜ: ɝ, ɐ: ə, ᵻ: ɪ, ɾ: t, ʔ: t, n̩: ə n, əl: ə l, o: ɔ, oɹ: ɔ ɹ, ɔɹ: ɔ ɹ, ɑɹ: ɑ ɹ, ɛɹ: ɛ ɹ, ɪɹ: ɪ ɹ,
      ʊɹ: ʊ ɹ, iə: i ə, aɪɚ: aɪ ɝ, aɪə: aɪ ə, x: k, r: ɹ, ɬ: l, ɑ̃: ɑ n, ɔ̃: ɔ n,
    }
    written: {mister: Mr, missus: Mrs, ok: okay, uhm: um, umm: um, cuz: because, alright: all right}
    rewrite: {" (?=(?:n't|'(?:s|re|ll|ve|d|m|t))\\b)": ""}  # some transcripts have "you 're"
    symbols: {".": point, "%": percent, "$": dollars}
    extra:
      dr: [d ɑ k t ɝ]
      st: [s eɪ n t]
      read: [ɹ i d]
      live: [l ɪ v]
  fr:
    dictionary: lexique
    voice: fr
    alike: {ɛ: e, ɔ: o, ə: ø, œ: ø, œ̃: ɛ̃}
    # It reads some words as English, whose sounds are then given a French accent.
    espeak: {
      r: ʁ, ɹ: ʁ, x: ʁ, h: "", ɑ: a, æ: a, ɐ: a, ɪ: i, ʊ: u, ɒ: ɔ, ʌ: œ, ɜ: œ ʁ, θ: s, ð: z, tʃ: t ʃ, dʒ: d ʒ, əl: œ l,
      eɪ: ɛ, aɪ: a j, ɔɪ: ɔ j, əʊ: o, aʊ: a u, iə: j a, eə: ɛ ʁ, ʊə: u ʁ,
    }
    written: {mme: madame, mmes: mesdames, mlle: mademoiselle, mr: monsieur, mm: messieurs, dr: docteur, st: saint}
    rewrite: {
      'oe(?=u|il|d|no|so|tu|cu)': œ, 'O[eE](?=u|il)': Œ, '^(\W*)A(?=\s)': '\1À', '\bCa\b': Ça, '\bM\.(?=\s)': monsieur,
      '\bEt(?=at|ai|ant|es\b|é)': Ét, '\bEc(?=out|ol|ri)': Éc, '(?<=\b[cdjlmnst]'')\s|(?<=qu'')\s': '',
      '-t''(?=il|elle|on\b)': -t-, '-(?=[mtl]'')': ',', '(?<=\d)\s(?=\d{3}\b|[%€])': '',
    }
    symbols: {",": virgule, ".": point, "%": pour cent, "$": dollars, "€": euros}
    elided: [c, ç, d, j, l, m, n, s, t, qu, jusqu, lorsqu, puisqu, quoiqu]
    extra:  # the liaisons that spelling does not tell, and other ways that are common
      un: [œ̃, œ̃ n]
      aucun: [o k œ̃, o k œ̃ n]
      on: [ɔ̃, ɔ̃ n]
      en: [ɑ̃, ɑ̃ n]
      mon: [m ɔ̃, m ɔ̃ n]
      ton: [t ɔ̃, t ɔ̃ n]
      son: [s ɔ̃, s ɔ̃ n]
      bon: [b ɔ̃, b ɔ n]
      bien: [b j ɛ̃, b j ɛ̃ n]
      rien: [ʁ j ɛ̃, ʁ j ɛ̃ n]
      certain: [s ɛ ʁ t ɛ̃, s ɛ ʁ t ɛ n]
      plein: [p l ɛ̃, p l ɛ n]
      moyen: [m w a j ɛ̃, m w a j ɛ n]
      ancien: [ɑ̃ s j ɛ̃, ɑ̃ s j ɛ n]
      prochain: [p ʁ o ʃ ɛ̃, p ʁ o ʃ ɛ n]
      premier: [p ʁ ə m j e, p ʁ ə m j ɛ ʁ]
      dernier: [d ɛ ʁ n j e, d ɛ ʁ n j ɛ ʁ]
      trop: [t ʁ o, t ʁ o p]
      beaucoup: [b o k u, b o k u p]
      six: [s i s, s i, s i z]
      dix: [d i s, d i, d i z]
      huit: [ɥ i t, ɥ i]
      cinq: [s ɛ̃ k, s ɛ̃]
      neuf: [n œ f, n œ v]
      il: [i l, i]
      ils: [i l, i l z, i, i z]
      y: [i, j]
      fait: [f ɛ, f ɛ t]
      quelque: [k ɛ l k ə, k ɛ l k]
    only:
      et: [e]
      ce: [s ə, s]
      est: [e, e t, ɛ s t]
      tous: [t u, t u s]
      plus: [p l y, p l y s, p l y z]
      parce: [p a ʁ s, p a ʁ s ə]
      monsieur: [m ə s j ø, m s j ø]
      c': [s]
      ç': [s]
      d': [d]
      j': [ʒ]
      l': [l]
      m': [m]
      n': [n]
      s': [s]
      t': [t]
      qu': [k]
      jusqu': [ʒ y s k]
      lorsqu': [l ɔ ʁ s k]
      puisqu': [p ɥ i s k]
      quoiqu': [k w a k]
      -ce: [s, s ə]
      -je: [ʒ, ʒ ə]
      -t-il: [t i l]
      -t-elle: [t ɛ l]
      -t-on: [t ɔ̃]
