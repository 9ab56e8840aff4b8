version: 1
units: words
name: Amélie
history: 7
listen: network
panel: ssd1306
button: 17
