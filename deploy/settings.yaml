version: 1
# The page, for a phone on the same network. It needs the secret that `sudo sylcap-device link` shows.
listen: network

# Remove the # from what applies, and then: sudo systemctl restart sylcap

# Part of the microphone's name. `sudo sylcap-device doctor` lists them.
# microphone: USB
# ssd1306, sh1106 or st7789
# panel: ssd1306
# GPIO numbers
# button: 17
# motor: 27
# The wearer's, which is recognised and buzzes.
# name: Amélie
# Days for which captions are stored.
# history: 7
