"""Reading a status with its time, or a measurement, as the outcome."""

import followed
import numpy as np
import pandas as pd
import pytest

import qohort
from qohort import InputError

COHORT = followed.cohort(200, competing=True)
TABLE = COHORT.table
CAUSES = COHORT.y["event"]
OUTCOME = {"time": "years", "positive": "relapse", "competing": "died"}


def read(table, target="status", **options):
    return qohort.check(table, target, **options).cohort


def coded(*values):
    return TABLE.assign(status=np.array(values)[CAUSES])


@pytest.mark.parametrize(
    ("values", "options", "causes"),
    [
        (["alive", "relapse", "died"], {"competing": "died"}, [0, 1, 2]),
        ([0, 1, 2], {"competing": 2}, [0, 1, 2]),
        ([0, 2, 1], {"positive": 2, "competing": 1}, [0, 1, 2]),
        (["alive", "relapse", "died"], {"positive": ["relapse", "died"]}, [0, 1, 1]),
        (["Alive", "Dead", "Lost to follow-up"], {}, [0, 1, 0]),
        (["censored", "graft lost", "withdrew"], {}, [0, 1, 0]),
        (["alive", "died", "Died, unknown cause"], {"positive": ["died", "Died, unknown cause"]}, [0, 1, 1]),
        (["", "relapse", "death"], {"positive": "relapse", "competing": "death"}, [0, 1, 2]),
        (["", "Y", ""], {"positive": "Y"}, [0, 1, 0]),
        (["dead", "dead", "dead"], {"positive": "dead"}, [1, 1, 1]),
    ],
)
def test_a_status_is_read_as_its_causes_and_nobody_who_was_lost_is_left_out(values, options, causes):
    cohort = read(coded(*values), time="years", **options)
    assert cohort.outcome.causes.tolist() == np.array(causes)[CAUSES].tolist()
    assert list(cohort.features) == list(COHORT.X)
    assert cohort.suspects == []


def test_a_column_of_censoring_is_asked_about_and_may_give_reasons():
    for name in "CNSR", "PFSCNSR", "censorship", "alive", "relapse_free", "no_event":
        with pytest.raises(InputError, match="not evident which is the event"):
            read(coded(1, 0, 1).rename(columns={"status": name}), name, time="years")
    cohort = read(coded(1, 0, 2).rename(columns={"status": "CNSR"}), "CNSR", time="years", positive=0)
    assert cohort.outcome.causes.tolist() == (CAUSES == 1).tolist()


def test_each_competing_event_has_a_hazard_unless_it_is_rare():
    table = TABLE.copy()
    table.loc[np.flatnonzero(CAUSES == 0)[:15], "status"] = ["transplant"] * 12 + ["amputation"] * 3
    outcome = read(table, **OUTCOME | {"competing": ["died", "transplant", "amputation"]}).outcome
    assert outcome.names == ("alive", "relapse", "amputation or died", "transplant")


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%d %b %Y"])
def test_two_dates_give_days(spelling):
    days = np.ceil(365 * TABLE.years)
    start = pd.Timestamp("2015-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(900, size=200), "D")
    dates = {"entered": start, "left": start + pd.to_timedelta(days.to_numpy(), "D")}
    table = TABLE.drop(columns="years").assign(**{name: own.strftime(spelling) for name, own in dates.items()})
    cohort = read(table, **OUTCOME | {"time": "entered,left"})
    assert (cohort.outcome.times.tolist(), cohort.outcome.horizon, cohort.outcome.unit) == (days.tolist(), 365, "days")
    for time, message in (
        ("left,entered", "'entered' is before 'left'"),
        ("left", "holds dates"),
        ("age,left", "no dates"),
    ):
        with pytest.raises(InputError, match=message):
            read(table, **OUTCOME | {"time": time})


def test_a_horizon_is_chosen_and_told_without_a_look_at_the_final_test():
    cohort = read(TABLE, **OUTCOME)
    assert cohort.outcome.horizon == 1
    assert any("Risks are by 1 year. This horizon was chosen" in finding.message for finding in cohort.findings)
    later = TABLE.assign(years=TABLE.years * 5, wave="late")
    table = pd.concat([TABLE.assign(wave="early"), later.assign(marker=later.marker + 0.0001)])
    settings = qohort.tables.TableSettings("status", holdout=("wave", "late"), **OUTCOME)
    assert qohort.tables.load_cohort(table, settings).outcome.horizon == 1


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TABLE, {"competing": ()}, "as in --competing died"),
        (TABLE, {"competing": (), "positive": ()}, "Name the event with --positive"),
        (TABLE, {"competing": "dead"}, "no value 'dead' for --competing"),
        (TABLE, {"competing": "relapse"}, "Both --positive and --competing"),
        (coded(0, 1, 2), {"competing": (), "positive": 1}, "as in --competing 2"),
        (TABLE.assign(years=TABLE.years.mask(TABLE.index == 6, -0.5)), {}, "negative in 1 row, such as row 7"),
        (TABLE.assign(years=TABLE.years.mask(CAUSES == 0)), {}, "no time in 'years' for 1.. rows"),
        (TABLE.assign(years=TABLE.years.mask(TABLE.index < 6, 999)), {}, "a code such as 999"),
        (coded("alive", "relapse", "Died, unknown cause"), {"competing": ()}, "as in --competing 'Died, unknown"),
        (coded("alive", "relapse", "died after withdrawn care"), {"competing": ()}, "as in --competing 'died after"),
        (coded("", "relapse", "died"), {"competing": ()}, "as in --competing died"),
        (coded("functioning", "graft lost", "functioning"), {"competing": (), "positive": ()}, "not evident"),
        (coded("ongoing", "recovered", "ongoing"), {"competing": (), "positive": ()}, "not evident"),
        (
            TABLE.assign(status=TABLE.status.mask(TABLE.index < 30, "Unknown")),
            {},
            "30 rows with a 'years' have a blank",
        ),
        (TABLE.assign(exit_age=TABLE.age + TABLE.years), {"time": "exit_age"}, "the time since entry"),
        (TABLE, {"horizon": 60}, "60 years is past follow-up.*such as 1"),
        (TABLE, {"horizon": 3.1}, "leaves only"),
        (TABLE, {"horizon": 0.001}, "no events before it"),
        (TABLE, {"horizon": 0}, "a number above 0"),
        (TABLE, {"time": ()}, "Name its column with --time"),
        (TABLE, {"time": "years,age,weight"}, "a start and an end"),
        (TABLE, {"keep": "years"}, "part of the outcome"),
    ],
)
def test_refusals(table, options, message):
    with pytest.raises(InputError, match=message):
        read(table, **OUTCOME | options)


def test_columns_that_tell_the_time_or_the_cause_are_left_out_but_the_year_of_entry_is_not():
    rng = np.random.default_rng(0)
    table = TABLE.assign(
        a=(12 * TABLE.years).round(1),
        b=np.where(CAUSES == 1, np.where(TABLE.years < 1, "early", "late"), rng.choice(["early", "late"], 200)),
        c=CAUSES == 2,
        entry=np.where(CAUSES == 0, 2020 - TABLE.years, rng.uniform(2016.7, 2020 - TABLE.years)).round(),
    )
    assert read(table, **OUTCOME).suspects == ["a", "b", "c"]


def test_what_is_measured_during_follow_up_is_left_out():
    table, rng = followed.cohort(500).table, np.random.default_rng(0)
    entry = rng.uniform(2005, 2015, 500)
    later = {
        "a": rng.poisson(6 * table.years),
        "b": np.where(table.years > 1, rng.normal(13, 2, 500), np.nan),
        "c": np.floor(entry + table.years),
        "d": np.floor(entry),
        "e": np.floor(table.age + table.years + rng.random(500)),
    }
    assert read(table.assign(**later), time="years").suspects == list(later)


def test_rows_that_are_pieces_or_copies_of_one_follow_up_are_refused_but_two_eyes_are_not():
    whole = TABLE.assign(patient_id=np.arange(200) + 1000)
    copies = whole.loc[whole.index.repeat(np.ceil(2 * whole.years).astype(int))]
    start = copies.groupby("patient_id").cumcount() / 2
    end = np.minimum(start + 0.5, copies.years)
    pieces = copies.assign(years=end, status=copies.status.where(end == copies.years, "alive"))
    for table, message in (
        (copies, "repeated on each row"),
        (pieces, "lead up to one end"),
        (pieces.assign(since=start).drop(columns="patient_id"), "by 'since', at the time when another ends"),
    ):
        with pytest.raises(InputError, match=message):
            read(table, **OUTCOME)
    assert read(TABLE.assign(patient_id=np.arange(200) // 2), **OUTCOME, patient="patient_id").count_patients() == 100


@pytest.mark.parametrize(("name", "unit"), [("os_5yr_months", "months"), ("days_to_1_year_death", "days"), ("t", "")])
def test_a_unit_is_no_word_that_belongs_to_a_number(name, unit):
    assert read(TABLE.rename(columns={"years": name}), **OUTCOME | {"time": name}).outcome.unit == unit


X, STAYS, _ = followed.stays(200)


@pytest.mark.parametrize(
    ("values", "options", "kind"),
    [
        (STAYS, {}, "continuous"),
        ([f"{stay} days" for stay in STAYS], {}, "continuous"),
        (np.arange(200) % 14, {}, "continuous"),
        (np.arange(200) % 14, {"categorical": "stay"}, "classes"),
        (np.arange(200) % 14, {"positive": 3}, "classes"),
        (np.arange(200) % 7, {}, "classes"),
    ],
)
def test_many_numbers_are_continuous(values, options, kind):
    assert read(X.assign(stay=values), "stay", **options).outcome.kind == kind


def test_a_measurement_keeps_its_zeros_and_negatives_and_loses_its_gaps_and_codes():
    change = pd.Series(STAYS - 6).round()
    cohort = read(X.assign(change=change.mask(X.index < 5, 999).mask(X.index > 196)), "change")
    assert cohort.outcome.y.tolist() == change[5:197].tolist()


def test_what_gives_a_measurement_away_is_left_out_but_a_strong_predictor_is_not():
    rng = np.random.default_rng(0)
    first, height = rng.integers(300, size=200), rng.normal(1.7, 0.1, 200)
    leaks = {"a": STAYS * 24, "b": np.where(STAYS > 9, "x", "y"), "c": first, "d": first + STAYS}
    leaks |= {"e": height, "f": STAYS * height**8, "g": np.where(STAYS > 8, rng.normal(size=200), np.nan)}
    fair = {"earlier": STAYS * rng.lognormal(0, 0.3, 200), "ward": STAYS + rng.normal(0, 1.5, 200) > 7}
    leaks["h"] = np.where(rng.random(200) < 0.7, STAYS, rng.integers(9, size=200))
    leaks |= {"score": STAYS + 3, "futime": STAYS + rng.exponential(9, 200)}
    fair["stay_baseline"] = STAYS + rng.normal(0, 0.3, 200)
    assert read(X.assign(stay=STAYS, **leaks, **fair), "stay").suspects == list(leaks)


def test_censored_times_and_identifiers_are_no_measurement():
    table = TABLE.rename(columns={"years": "survival_time"}).assign(patient_id=np.arange(200))
    with pytest.raises(InputError, match="with --time survival_time"):
        read(table, "survival_time")
    assert read(table, "survival_time", drop="status").outcome.kind == "continuous"
    with pytest.raises(InputError, match="looks like an identifier"):
        read(table, "patient_id")
