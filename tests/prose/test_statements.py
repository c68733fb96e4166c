import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk.prose.statements import (
    disagreement,
    key_terms,
    same_fact,
    supports,
    unsupported_details,
)

HOSES = "The hoses of the East Lift are inspected every 90 days."


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (HOSES, "the hoses of the east lift are inspected every ninety days"),
        (HOSES, "The East Lift's hoses are checked every 90 days."),
        ("In May the roof is painted.", "The roof is painted in May."),
        ("The tank holds 1,200 litres.", "The tank holds 1200 l."),
        ("The gate isn't locked.", "The gate is not locked."),
        ("The lease ends on 3 March 2027.", "The lease ends on 2027-03-03."),
        ("软管每90天检查一次。", "软管每 90 天检查一次"),
    ],
)
def test_one_fact_in_other_words(a, b):
    assert same_fact(a, b) and same_fact(b, a)
    assert disagreement(a, b) is None


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (HOSES, HOSES.replace("90", "30")),
        (HOSES, HOSES.replace("days", "hours")),
        (HOSES, HOSES.replace("East", "West")),
        (HOSES, HOSES.replace("are", "are not")),
        ("Host mw-2 serves the API.", "Host mw-3 serves the API."),
        ("Atlas calls Beacon.", "Beacon calls Atlas."),
        ("Drain the tank before the test.", "Drain the tank after the test."),
        ("Visitors must wear a helmet.", "Visitors may wear a helmet."),
        ("The store is kept at -5 °C.", "The store is kept at 5 °C."),
        ("The hall seats more than 40 people.", "The hall seats 40 people."),
        ("Plan A is cheaper.", "Plan B is cheaper."),
        ("The parser is written in C++.", "The parser is written in C."),
        ("The job is running.", "The job was running."),
    ],
)
def test_facts_that_differ_stay_apart(a, b):
    assert not same_fact(a, b)


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        (HOSES, HOSES.replace("90", "30"), "90 days against 30 days"),
        (HOSES, "East Lift hoses must be checked every two weeks.", "90 days against two weeks"),
        ("The filter is cleaned weekly.", "The filter is cleaned daily.", "weekly against daily"),
        ("The timeout is 30 seconds.", "The timeout is 2 minutes.", "30 seconds against 2 minutes"),
        ("The hall has 35 seats.", "The hall has over 40 seats.", "35 seats against over 40 seats"),
        (
            "A bag weighs at most 8 kg.",
            "A bag weighs at most 9 kg.",
            "at most 8 kg against at most 9 kg",
        ),
        ("The mill was built in 1985.", "The mill was built in 1986.", "1985 against 1986"),
        ("The pump is made by Acme.", "The pump is made by Borealis.", "Acme against Borealis"),
        ("Backups are encrypted.", "Backups aren't encrypted.", "encrypted against not encrypted"),
        ("Atlas requires Redis 6.", "Atlas requires Redis 7.", "Redis 6 against Redis 7"),
        ("Backups start at 02:00.", "Backups start at 03:30.", "02:00 against 03:30"),
        ("Van: Aster; Seats: 4.", "Van: Aster; Seats: 6.", "4 against 6"),
        ("软管每90天检查一次。", "软管每30天检查一次。", "90天 against 30天"),
        (
            "Der Filter wird alle 90 Tage geprüft.",
            "Der Filter wird alle 30 Tage geprüft.",
            "90 against 30",
        ),
    ],
)
def test_a_disagreement_names_both_sides(a, b, reason):
    assert disagreement(a, b) == reason
    assert disagreement(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (HOSES, "The hoses of the West Lift are inspected every 30 days."),
        (HOSES, "The cables of the East Lift are inspected every 30 days."),
        (HOSES, "The hoses of the East Lift are replaced every 5 years."),
        (HOSES, "The hoses of the East Lift are inspected every three months."),
        (HOSES, "The hoses of the East Lift are not inspected every 30 days."),
        ("Fitters oil crane K1X at bay 1.", "Fitters oil crane K2X at bay 2."),
        ("Fitters oil the crane at bay 1.", "Fitters oil the crane at bay 2."),
        ("Boiler 1 holds 400 litres.", "Boiler 2 holds 600 litres."),
        ("Aster carries 40 cars.", "Bryony carries 60 cars."),
        ("Host mw-2 has 16 GB of memory.", "Host mw-3 has 32 GB of memory."),
        ("The Aster pump failed on 3 March 2025.", "The Aster pump failed on 9 May 2025."),
        ("Acme sold 40 vans in 2023.", "Acme sold 55 vans in 2024."),
        ("The response rate was 61%.", "The response rate was 74%."),
        ("The agent runs on Linux.", "The agent runs on Windows."),
        ("The hall has 45 seats.", "The hall has more than 40 seats."),
        ("The alarm sounds if the door is open.", "The alarm does not sound."),
        ("Bay: 1; Depth: 4 m.", "Bay: 2; Depth: 6 m."),
        ("The fee is $5 before noon.", "The fee is $8 after noon."),
        ("The fee is $5.", "The late fee is $9."),
        ("The filter is washed every 2 days.", "A washed filter must drain for 10 minutes."),
        ("The dose must be between 4 and 8 mg.", "The dose is 5 mg."),
        ("The shop opens at 06:00.", "On Sundays the shop opens at 08:00."),
        ("This ramp is rated for 40 tonnes.", "This ramp is rated for 44 tonnes."),
        ("See https://example.com/issues/12.", "See https://example.com/issues/13."),
        ("Fitters paint locker 12 every spring.", "Fitters paint locker 13 every spring."),
        ("一号泵每90天检查一次。", "二号泵每30天检查一次。"),
        ("2024-01-05 Draft created.", "2024-02-11 Draft created."),
        ("RESULTS: The response rate was 61%.", "RESULTS: The response rate was 74%."),
        ("The wiring is drawn in :rfc:761.", "The wiring is drawn in :rfc:588."),
        ("The wiring diagram is kept at [1]_.", "The wiring diagram is kept at [2]_."),
        ("Python 3.11 needs 40 MB.", "Python 3.12 needs 45 MB."),
    ],
)
def test_other_subjects_and_other_events_do_not_disagree(a, b):
    assert disagreement(a, b) is None and disagreement(b, a) is None


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("hoses are inspected every 90 days", True),
        ("The East Lift hoses are inspected.", True),
        ("Hoses are inspected every 3 months.", True),
        ("Hoses are inspected every 30 days.", False),
        ("Hoses are not inspected.", False),
        ("The West Lift hoses are inspected every 90 days.", False),
        ("Hoses are replaced every 90 days.", False),
        ("", False),
    ],
)
def test_support(claim, expected):
    assert supports(HOSES, claim) is expected


def test_a_denial_does_not_support_what_it_denies():
    assert not supports("Backups are never encrypted.", "Backups are encrypted.")
    assert supports("Backups are encrypted, but logs are not kept.", "Backups are encrypted.")


def test_key_terms_leave_out_what_a_contradiction_changes():
    assert key_terms(HOSES) == ("hose", "east", "lift", "inspect")
    assert key_terms("The hoses of the East Lift aren't inspected weekly.") == key_terms(HOSES)


@pytest.mark.parametrize(
    ("text", "quote", "missing"),
    [
        ("East Lift hoses get a check every ninety days.", HOSES, []),
        ("The hoses are inspected every 30 days by Acme.", HOSES, ["30 days", "Acme"]),
        ("The hoses are inspected every 90 hours.", HOSES, ["90 hours"]),
        ("Die Schläuche werden alle 90 Tage geprüft.", HOSES, []),
        ("Die Schläuche werden alle 30 Tage geprüft.", HOSES, ["30"]),
        ("软管每90天检查一次。", HOSES, []),
        ("Der Tank fasst 1.200,5 Liter.", "The tank holds 1,200.5 litres.", []),
        ("It opened on 3 March 2026.", "opened 2026-03-03", []),
        ("It opened on 3 April 2026.", "It opened on 3 March 2026.", ["3 April 2026"]),
        ("Abrió el 3 de marzo de 2026.", "It opened on 3 March 2026.", []),
        ("It holds 106 cells.", "It holds 10⁶ cells.", ["106 cells"]),
        ("It opened in 1998.", "It opened in 1998¹.", []),
        ("The host mw-3 is down.", "The host mw-2 is down.", ["mw-3"]),
        ("Van: Aster; Seats 2025: 4.", "| Aster | 4 |", []),
        ("Van: Aster; Seats: 5.", "| Aster | 4 |", ["5"]),
    ],
)
def test_details_that_the_quote_lacks(text, quote, missing):
    assert unsupported_details(text, quote) == missing


PIECES = (
    "the Lift not 90 1,5 1.200,5 -3 days over May 2026 mw-2 3rd $ % : ; . 检 年 ٣ ² one of is by"
)
TEXTS = st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]), max_size=14).map("".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(TEXTS | st.text(max_size=30), TEXTS)
def test_any_text_agrees_with_itself(a, b):
    assert same_fact(a, a) and disagreement(a, a) is None
    assert unsupported_details(a, a) == []
    assert same_fact(a, b) == same_fact(b, a)
    assert not (same_fact(a, b) and disagreement(a, b))


@pytest.mark.parametrize(
    ("statement", "one", "other"),
    [
        ("The dome's network uses the range {}.", "10.3.0.0/16", "10.13.0.0/16"),
        ("The dome's network uses the range {}.", "10.3.0.0/16", "10.3.0.0/20"),
        ("Environment: Staging; IP Range: {}", "10.2.0.0/16", "10.12.0.0/16"),
        ("The camera's address is {}.", "192.168.100.200", "192.168.100.201"),
        ("The camera's address is {}.", "fd00::12", "fd00::13"),
        ("The guide camera runs firmware version {}.", "2.4.1", "2.10.0"),
        ("The guide camera runs firmware {}.", "v2.4", "v2.5"),
        ("The image archive is hosted in {}.", "eu-west-1", "eu-west-2"),
        ("The weather feed resolves to {}.", "feed.example.org", "wx.example.net"),
        ("The night log is at {}.", "https://example.org/log", "https://example.org/diary"),
    ],
)
def test_another_identifier_is_a_disagreement(statement, one, other):
    a, b = statement.format(one), statement.format(other)
    assert " against " in disagreement(a, b)
    assert not same_fact(a, b) and not supports(a, b) and supports(a, a)
    assert unsupported_details(a, b)


@pytest.mark.parametrize(
    ("statement", "one", "other"),
    [
        ("The host {} serves the night log.", "10.3.0.1", "10.3.0.2"),
        ("Address: {}; Role: camera", "10.3.0.1", "10.3.0.2"),
        ("The camera that uses {} is in the dome.", "10.3.0.1", "10.3.0.2"),
        ("The dome's network can use {}.", "10.3.0.0/16", "10.4.0.0/16"),
        ("The camera's address is in {}.", "10.3.0.0/16", "10.3.0.7"),
        ("The guide camera runs firmware {}.", "v2.4", "v2.4.1"),
        ("The shutter fault was fixed in {}.", "v2.4", "v2.5"),
        ("Restart the camera on {}.", "mw-2", "mw-3"),
    ],
)
def test_an_identifier_may_name_another_subject_or_be_more_exact(statement, one, other):
    assert disagreement(statement.format(one), statement.format(other)) is None
