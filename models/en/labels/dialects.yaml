# US and UK English, as Common Voice, VCTK and the Speech Accent Archive label them.
en-US: us|united states english(,united states english)?|l1=english; born=.*usa
en-GB: (england|scotland|wales|scottish|welsh)( english)?|english .*|l1=english; born=.*uk
