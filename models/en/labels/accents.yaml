# The pack's four accents in the same corpora, and as eSpeak NG names its voices. The first that fits is taken.
en-US: us|en-us|united states english(,united states english)?|l1=english; born=.*usa
en-GB-scotland: scotland|scottish english|en-gb-scotland|l1=english; born=.*scotland, uk
en-GB-north: english cumbria|en-gb-x-gbclan|l1=english; born=(york|leeds|chester|hucknall|birmingham|dudley),.*uk
en-GB: england( english)?|english .*|en-gb-x-rp|l1=english; born=(?!.*(ireland|wales)).*uk
