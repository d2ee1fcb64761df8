"""Words that say little about which thing a name means, and words that tell two things apart."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PARTICLES = _words("de del la le les el al der die das du di van")
"""At the start of a name, these are part of it: El Reno is not Reno."""

STOP_WORDS = PARTICLES | _words("the of and for in on at und et y")
LEGAL_FORMS = _words(
    "ltd limited inc incorporated llc llp lp plc co corp corporation company gmbh ag bv nv sa sarl "
    "srl spa pty pvt"
)
UNIMPORTANT = STOP_WORDS | LEGAL_FORMS
"""Names are compared without these."""

DESIGNATORS = _words(
    "city town county province municipality district group holdings international services "
    "publishing publishers publications press journal journals media online foundation brothers "
    "sons partners associates enterprises industries technologies"
)
"""Words for what kind of thing it is, which people add to a name and drop from it."""

CONTRASTS = _words(
    "north south east west northern southern eastern western northeast northwest southeast "
    "southwest central upper lower inner outer new old great little left right high low not no non "
    "un anti pre post ex former vice sub semi part full senior junior sr assistant deputy "
    "men women male female other very more less over under without"
)
DIRECTED = r"\b(to|vs?|versus|from|than|before|after|then)\b|[/>→|;]| - "
"""Matches the words and signs that make word order matter: A to B is not B to A."""

VOWELS = "aeiouyh"
