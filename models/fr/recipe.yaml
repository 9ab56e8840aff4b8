language: fr
whisper_language: fr
lexique: ../lexicons/Lexique383.tsv.xz
held_out: 0.05
# Books are three quarters of the text, but get a third of the weight: captions are of talk.
sources:
  - {weight: 0.33, files: [fr-eltec.txt.xz, fr-gutenberg.txt.xz, fr-wikisource.txt.xz, fr-libretheatre.txt.xz]}
  - {weight: 0.24, files: [fr-assemblee.txt.xz]}
  - {weight: 0.2, files: [fr-commonvoice-sentences.txt.xz]}
  - {weight: 0.14, files: [fr-tatoeba.txt.xz]}
  - {weight: 0.09, files: [fr-fredsum.txt.xz, fr-ud-rhapsodie.txt.xz, fr-ud-parisstories.txt.xz]}
words: {order: 3, megabytes: 14, units: 65000}
small_words: {megabytes: 2, units: 60000}
syllables: {order: 4, megabytes: 4.6, units: 14000, syllabification: across-words}
phones: {order: 5, megabytes: 0.6, most_words: 1000000}
unknown: {order: 3, megabytes: 0.4, units: 5000}
letters_megabytes: 0.8
leave_out: [mh, mmh, hm]
