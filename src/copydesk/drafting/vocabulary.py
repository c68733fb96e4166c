"""English words that name no topic, folded as names are."""

from copydesk.drafting.names import fold
from copydesk.prose.figures import MONTHS


def _folded(listed: str) -> frozenset[str]:
    return frozenset(map(fold, listed.split()))


# What kind of document it is, or what befell its subject: "North Ramp manual", "Pump failure".
GENRES = _folded("""
manual handbook guide guideline runbook playbook procedure policy note report memo minutes
overview introduction specification spec checklist faq readme summary review incident postmortem
outage failure accident maintenance operation operating operator troubleshooting design proposal
plan update draft final datasheet instruction decision record adr rfc bulletin notice briefing
error mismatch management training inspection repair service support documentation standard
reference register
""")

# Too general to head a topic's name, whatever stands before them.
VAGUE = _folded("""
ability abstract addition advantage aim amount analysis appendix approach article aspect author
background basis behavior behaviour benefit case change chapter column comparison concept
conclusion content context data date day decrease description detail difference discussion
document effect effectiveness efficacy end evaluation evidence example experiment fact factor
feature fig figure finding form goal group hour idea impact implementation importance improvement
increase influence information issue item kind lack level line list measure method minute month
motivation name need new number objective one option order other outcome page paper part people
percent period person place point problem process purpose question range rate rationale reason
reduction response result role row scope second section set sheet situation slide solution source
state status step study table term text thing time title today topic total type untitled usage use
user value version way week work year yes no none true false misc miscellaneous general index log
todo tbd n/a etc
""")

# Fine as the last word of a name ("Payment API"), but no name alone.
COMMON = (
    GENRES
    | VAGUE
    | _folded(" ".join(MONTHS))
    | _folded("""
monday tuesday wednesday thursday friday saturday sunday mr mrs ms dr api pep kep sig ga alpha
beta ci or sd se id ok url cpu os ui cli io am pm utc gmt us usa uk eu english american european
inc ltd ii iii iv kb mb gb tb system service model test team staff crew customer patient
participant animal rat mice mouse treatment intervention control trial care practice project
program programme tool app application architecture infrastructure platform
technical content manage how works code file function object class module package library field
resource company child cell risk setting strategy community developer local new default
""")
)

# What tickets say whatever they are about. A few common words do name a part of a product.
IN_ANY_TICKET = (COMMON - _folded("module model cli package library")) | _folded("""
add allow attribute bug call cause change check click crash create custom device display element
enable event exception fail fire fix folder get implement improve instance latest launch load make
missing open output parameter property regression remove request return run sample set show
size specific start top unable unexpected view warning wrong
cannot console height sdk width
""")
