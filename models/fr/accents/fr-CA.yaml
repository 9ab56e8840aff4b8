title: Canadian French
symbols: {FÊTE: ɜ, MAÎTRE: ɜ, PÂTE: ɑ}
rules:
  - t > ts / _ i|y|j|ɥ
  - d > dz / _ i|y|j|ɥ
  # High vowels are lax in a closed last syllable, unless its consonant lengthens them.
  - "i > ɪ / _ p|t|k|b|d|ɡ|f|s|ʃ|m|n|ɲ|l|j C* #"
  - "y > ʏ / _ p|t|k|b|d|ɡ|f|s|ʃ|m|n|ɲ|l|j C* #"
  - "u > ʊ / _ p|t|k|b|d|ɡ|f|s|ʃ|m|n|ɲ|l|j C* #"
heard_as: {ts: t s, dz: d z, ɪ: e, ʏ: ø, ʊ: o, ɜ: a j, ɑ: a}
vocabulary: {
  souper: dîner, soupé: dîné, chum: copain, chums: copains, blonde: copine, fournaise: chaudière, chaudron: pot,
  char: véhicule, magasiner: acheter, dépanneur: magasin, cellulaire: portable, courriel: message, tuque: casquette,
  stationnement: parking, jaser: bavarder, présentement: actuellement, bleuets: myrtilles, pantoute: nullement,
  icitte: ici, frette: froid, piastres: dollars, mitaines: moufles, breuvage: boisson, cégep: lycée,
}
