language: en
whisper_language: en
spelling: american
word_list: /usr/share/dict/american-english  # Debian's wamerican
# Novels are three fifths of the text, but get under a third of the weight: captions are of talk.
pocketsphinx_weight: 0.3
sources:
  - {weight: 0.3, files: [en-eltec.txt.xz]}
  - {weight: 0.19, files: [en-tatoeba.txt.xz, en-commonvoice-sentences.txt.xz]}
  - {weight: 0.17, files: [en-topical-chat.txt.xz, en-ami.txt.xz, en-icsi.txt.xz, en-parliament-committees.txt.xz, en-earnings-calls.txt.xz]}
  - {weight: 0.04, files: [en-sgd.txt.xz, en-taskmaster4.txt.xz]}
words: {order: 3, megabytes: 16, units: 65000}
small_words: {megabytes: 3.4, units: 65000}  # at this size, more words gain more than more n-grams do
syllables: {order: 4, megabytes: 4.6, units: 14000}
phones: {order: 5, megabytes: 0.6, most_words: 1000000}
unknown: {order: 3, megabytes: 0.5, units: 6000}
# Halves of contractions that some of the text sets apart, and transcribers' marks.
leave_out: [ll, ve, nt, "n't", th, disfmarker, vocalsound, nonvocalsound]
