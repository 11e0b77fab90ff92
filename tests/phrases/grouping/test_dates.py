from datetime import UTC, date, datetime, timedelta, timezone

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from charlm.errors import InputError
from charlm.phrases.grouping.dates import Dates, signs_of_order
from tests.support import small_parts, write_records


def periods(*values, period="day", format=None):
    column = pl.Series(values)
    dates = (
        Dates(format) if format else Dates.judged([signs_of_order(column.cast(pl.String))], period)
    )
    documents = pl.DataFrame({"source": "a.csv", "row": range(1, len(values) + 1)})
    return dates.periods(column, period, documents).to_list()


@pytest.mark.parametrize(
    "written",
    [
        *("2026-03-04", "2026/3/4", "20260304", "4 Mar 2026", "04-MAR-2026", "4th March, 2026"),
        *("March 4, 2026", "Mar. 4th 2026", "Wednesday, March 4, 2026 at 6:00 PM", "4.3.2026"),
        *("Wed Mar 04 18:00:00 +0000 2026", "Wed, 04 Mar 2026 18:00:00 GMT", "04.03.2026 18:00"),
        *("Wed Mar  4 18:00:00 2026", "2026-03-05T00:30:00+01:00", "3 Mar 2026 11:30 pm -0100"),
        *("1772647200", "1772647200.25", "1772647200000", 1772647200, date(2026, 3, 4)),
    ],
)
def test_one_day(written):
    assert periods(written, None) == ["2026-03-04", None]


@pytest.mark.parametrize(
    "format",
    [
        "%Y-%m-%dT%H:%M:%S.%f%z",
        "%a %b %d %H:%M:%S %z %Y",
        "%d %B %Y %I:%M %p %z",
        "%d.%m.%Y %H:%M%z",
    ],
)
@given(st.datetimes(datetime(1001, 1, 1), datetime(9000, 1, 1)), st.integers(-48, 56))
def test_every_period_equals_pythons(format, naive, quarters):
    local = naive.replace(tzinfo=timezone(timedelta(minutes=15 * quarters)))
    moment = local.astimezone(UTC)
    expected = {
        "day": f"{moment:%Y-%m-%d}",
        "week": "{}-W{:02}".format(*moment.isocalendar()),
        "month": f"{moment:%Y-%m}",
        "quarter": f"{moment.year}-Q{(moment.month + 2) // 3}",
        "year": str(moment.year),
        "decade": f"{moment.year // 10}0s",
    }
    for period, name in expected.items():
        for given_format in (None, format):
            assert periods(local.strftime(format), period=period, format=given_format) == [name]


def test_a_column_tells_its_order():
    assert periods("04/03/2026", "15/03/2026") == ["2026-03-04", "2026-03-15"]
    assert periods("04/03/2026", "3/15/2026 6:00 PM") == ["2026-04-03", "2026-03-15"]
    assert periods("1700000000", "15.03.2026", "03/03/2026") == [
        "2023-11-14",
        "2026-03-15",
        "2026-03-03",
    ]
    assert periods("04/03/2026", "May 1990", "1805", period="decade") == ["2020s", "1990s", "1800s"]


@pytest.mark.parametrize(
    "values",
    [
        ["04/03/2026"],
        ["15/03/2026", "03/15/2026"],
        ["4/3/26"],
        ["31.02.2026"],
        ["2026"],
        ["4. März 2026"],
    ],
)
def test_a_column_that_stays_unclear(values):
    with pytest.raises(InputError, match="--date-format"):
        periods(*values, period="month")


def test_a_given_format():
    assert periods("4/3/26", " ", format="%m/%d/%y") == ["2026-04-03", None]
    with pytest.raises(InputError, match=r"a\.csv, row 2: .*must fit --date-format"):
        periods("4/3/26", "2026-03-04", format="%m/%d/%y")


def test_the_date_that_tells_may_lie_in_another_shard(build, tmp_path):
    dates = ["04/03/2026"] * 40 + ["04/15/2026"]
    corpus = write_records(tmp_path / "a.jsonl", ({"text": "owls", "at": at} for at in dates))
    with small_parts():
        counts = build("ngram_counts", corpus=corpus, order=1, by="at:quarter")
    assert counts.read("ngrams_1")["group", "count"].rows() == [("2026-Q2", 41)]
    with pytest.raises(InputError, match="row 41"):
        build("keyness", corpus=corpus, by="at:week", date_format="%d/%m/%Y")
    with pytest.raises(InputError, match="needs a period"):
        build("ngram_counts", corpus=corpus, by="at", date_format="%d/%m/%Y")
