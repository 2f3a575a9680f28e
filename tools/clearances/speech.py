"""A clearance as a controller says it: the standard phrases, reworded where only a pilot would say them so."""

import re

from agent.phraseology.phrases import say

# A pilot's wording, and a controller's ways to say it.
REWORDED = {
    "going around": ["go around"],
    "turning base": ["turn base"],
    "leaving the hold": ["leave the hold"],
    "stopping": ["stop immediately"],
    "short approach": ["make short approach"],
    r"one orbit (left|right)": [r"make one orbit \1", r"make a \1 three sixty"],
    r"after ([^,]+) heading": [r"leave \1 heading", r"depart \1 heading", r"after \1 fly heading"],
    r"radial (.+) of (.+) (inbound|outbound)": [r"intercept the \2 \1 radial \3", r"proceed on radial \1 of \2 \3"],
    r"hold at (.+), on the (\S+) side, (\w+ turns), (on the .+ radial)": [r"hold \2 of \1 \4, \3"],
    r"deviation (left|right) approved (up to [^,]+)": [r"deviation \2 \1 approved", r"deviate \2 \1 of track"],
    r", ([^,]+ arrival)$": [r", cleared \1"],
    r"via STAR, (maintain|cross)": [r"via the arrival except \1", r"via STAR, \1"],
    "level restrictions cancelled": ["cancel level restrictions"],
    "speed restrictions cancelled": ["cancel speed restrictions", "no speed restriction"],
    r"径向线(.+)导航台(.+)(向台|背台)飞行": [r"沿\2的\1径向线\3飞行", r"切入\2台\1度径向线，\3飞行"],
    "然后，航路经": ["然后经", "之后航路经"],
    "(然后|转换后)，": [r"\1"],
    "，直到": ["直到"],
}


def spoken(aircraft, commands, language, airlines, dice):
    """In radio words, with no digits."""
    words = [airlines.words(aircraft, language).spoken, *(say(command, language).spoken for command in commands)]
    text = ("，" if language == "zh" else ", ").join(words)
    for pilots, controllers in REWORDED.items():
        text = re.sub(pilots, dice.choice(controllers), text)
    return text
