"""Cron expressions and time zones. Their libraries load only where a schedule is written."""

import difflib
from collections.abc import Iterator
from datetime import UTC, datetime

_FORM = 'write minute, hour, day, month and weekday, such as "0 2 * * *" for 02:00 each day'


def check_cron(cron: str) -> str:
    from cronsim import CronSim, CronSimError

    fields = cron.split()
    if len(fields) != 5:  # a sixth is seconds, which some put first and Prefect last
        raise ValueError(f"{cron!r} does not have five fields; {_FORM}")
    try:
        ticks = CronSim(cron, datetime.now(UTC))
    except CronSimError as error:
        raise ValueError(f"{cron!r} has a {str(error).lower()}; {_FORM}") from error
    if next(ticks, None) is None:
        raise ValueError(f"{cron!r} never comes; {_FORM}")
    return " ".join(fields)


def check_timezone(name: str) -> str:
    import zoneinfo

    try:
        zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError) as error:
        zones = sorted(zoneinfo.available_timezones())
        known = {zone.rpartition("/")[2].casefold(): zone for zone in zones}
        known |= {zone.casefold(): zone for zone in zones}
        nearest = difflib.get_close_matches(name.casefold(), known, n=1, cutoff=0.8)
        remedy = 'use an IANA name, such as "Europe/Madrid" or "UTC"'
        if nearest:
            remedy = f"did you mean {known[nearest[0]]!r}?"
        raise ValueError(f"there is no time zone {name!r}; {remedy}") from error
    return name


def coming_ticks(cron: str, timezone: str) -> Iterator[datetime]:
    from zoneinfo import ZoneInfo

    from cronsim import CronSim

    return CronSim(cron, datetime.now(ZoneInfo(timezone)))
