# Part of the microphone's name. If nothing matches, Sylcap lists the names that it found.
microphone: USB
lang: en
# words, syllables or phones
units: words
# auto, phonetic or off
review: auto
