"""Tables as spreadsheets and scripts save them."""

import re

import numpy as np
import pytest

SCENARIO = {"plant": {"A": -1, "B": 1}, "reference": {"A": -1, "B": 1},
            "command": {"type": "table", "file": "table é.csv"},
            "simulation": {"duration": 3, "sample": 0.25}}
TIMES, VALUES = [0, 0.5, 2], [1, -2.25, 1500]

SAVED = {
    "bare": "0,1\n0.5,-2.25\n2,1500",
    "header": "time,value\n0,1\n0.5,-2.25\n2,1500\n",
    "title": "Flight 12, run 3\nDate,2024\n\nTime (s),Roll (deg)\n0,1\n0.5,-2.25\n2,1500\n",
    "blank rows": "t,r\n,\n0,1\n\n0.5,-2.25\n,\n2,1500\n,\n\n",
    "empty columns": ",t,r,\n,0,1,\n,0.5,-2.25,\n,2,1500,\n",
    "tabs": "t\tr\n0\t1\n0.5\t-2.25\n2\t1.5E+03\n",
    "tabs and decimal commas": "0\t1\n0,5\t-2,25\n2\t1500\n",
    "semicolons and decimal commas": "sep=;\nZeit;Wert\n0;1\n0,5;-2,25\n2;1500\n",
    "quoted decimal commas": '"t","r"\n"0","1"\n"0,5","-2,25"\n"2","1500"\n',
    "spaces": "# t r\n  0.0e+00   1\n  5.0e-01  -2.25\n  2.0e+00   1500\n",
    "spaces after commas": "0, 1\n0.5, -2.25\n2, 1500\n",
    "windows": "\ufeff0,1\r\n0.5,-2.25\r\n2,1500\r\n",
    "old mac": "0,1\r0.5,-2.25\r2,1500\r",
    "a column of notes": "t,r,note\n0,1,start\n0.5,-2.25,\n2,1500,\"gust, 2 s\"\n",
    "a column of labels": "leg;t;r\nA;0;1\nB;0,5;-2,25\nC;2;1500\n",
    "time in the second column": "roll,Time\n1,0\n-2.25,0.5\n1500,2\n",
}


@pytest.mark.parametrize("name", SAVED)
def test_saved_table(mrac, name):
    table = mrac.write(SAVED[name].encode(), "table é.csv")
    case = mrac.results("run", SCENARIO)[0]
    assert case["signals/r"].ravel() == pytest.approx(np.interp(case["time"], TIMES, VALUES))
    table.unlink()
    assert mrac.results("run", case.attrs["scenario"])[0].bits() == case.bits()


def test_a_table_is_found_beside_its_scenario(mrac):
    (mrac.folder / "study").mkdir()
    mrac.write(b"0,1\n3,4\n", "study/table é.csv")
    run = mrac.run(mrac.write(SCENARIO, "study/scenario.yaml"))
    assert run["signals/r"].ravel() == pytest.approx(1 + run["time"])


@pytest.mark.parametrize("text, cause", [
    (b"t,r\n0,1\n2,2\n1,3\n", r":4: .*out of order"),
    (b"0,1\n1,\n2,3\n", r":2: .*a time and a value"),
    (b"0,one\n1,2\n2,3\n", r":1: .*a time and a value"),
    (b"0,1\n1,NaN\n", r":2: .*a time and a value"),
    (b"0,1\n1,2\ntotal,3\n", r":3: .*a time and a value"),
    (b"0,0,1\n1,0.5,2\n", r":1: has 3 columns"),
    (b"0,1,\n1,,7\n", r":2: .*other columns"),
    (b"0;1.5\n1;2,5\n", r":2: .*both commas and points"),
    (b"0\t1,500\n1\t2,250\n", r":2: .*could be 1 or 1000"),
    ("0,1\n1,\u22122\n".encode(), r":2: .*typographic minus"),
    ("0,1\n1,2\n".encode("utf-16"), r".*not UTF-8"),
    (b"time,value\n", r".*no row of two numbers"),
])
def test_unclear_table(mrac, text, cause):
    mrac.write(text, "table é.csv")
    assert re.search(r"command\.0\.file: table é\.csv" + cause, mrac.refusal("run", SCENARIO))


def test_a_table_named_on_the_command_line_is_found_in_the_current_folder(mrac):
    (mrac.folder / "study").mkdir()
    mrac.write(b"0,1\n3,4\n", "here.csv")
    run = mrac.run(mrac.write(SCENARIO, "study/scenario.yaml"), "--set", "command.file=here.csv")
    assert run["signals/r"].ravel() == pytest.approx(1 + run["time"])


def with_keys(**keys):
    return {**SCENARIO, "command": {**SCENARIO["command"], **keys}}


def log(header, *times, row="{time},{value}"):
    """A file with VALUES at these times."""
    rows = [row.format(index=i, time=time, value=value, other=7 - i)
            for i, (time, value) in enumerate(zip(times, VALUES))]
    return "\n".join([header, *rows]).lstrip("\n") + "\n"


TYPED = {}  # the results of each list of typed points


def assert_same_as_points(mrac, text, keys, times=TIMES):
    """The file gives the bits of typed points, and so does the stored scenario without it."""
    table = mrac.write(text if isinstance(text, bytes) else text.encode(), "table é.csv")
    case = mrac.results("run", with_keys(**keys))[0]
    table.unlink()
    points = tuple(zip(times, VALUES))
    if points not in TYPED:
        typed = {**SCENARIO, "command": {"type": "table", "points": points}}
        TYPED[points] = mrac.results("run", typed)[0].bits()
    assert case["signals/r"].ravel() == pytest.approx(np.interp(case["time"], times, VALUES))
    assert case.bits() == TYPED[points]
    assert case.bits() == mrac.results("run", case.attrs["scenario"])[0].bits()


MILLISECONDS, MICROSECONDS = (0, 500, 2000), (0, "5e5", 2000000)


@pytest.mark.parametrize("text", [
    *(log(f"{name},r", *MILLISECONDS) for name in [
        "Time (ms)", "time_boot_ms", "t/ms", "TIME [mS]", "timems", "ElapsedTimeMs", "millis",
        "Time\uff08ms\uff09", "Time\u00a0ms",
        "Zeit in Millisekunden", "Dauer (ms)", '"Time\n(ms)"', "# time (msec)"]),
    *(log(f"{name},r", *MICROSECONDS) for name in ["TimeUS", "t (µs)", "t (μs)", "time_usec"]),
    log("Time (µs),Roll (°)", *MICROSECONDS).encode("cp1252"),
    log("#timestamp [ns],r", 0, 500000000, 2000000000),
    log("Time,Roll\nms,deg", *MILLISECONDS),
    log("Time (ms),Roll\n-----,----\n# armed, level", *MILLISECONDS),
    log("Time (ms)   Roll (deg)", *MILLISECONDS, row="{time}   {value}"),
    log("Roll (deg),Time (ms)", *MILLISECONDS, row="{value},{time}"),
    log("Time (ms),1", *MILLISECONDS),
    log("Step after 20 ms,", *TIMES),
    log("t,h", *TIMES),
    log("Time of day (s),Delay (ms)", *TIMES),
], ids=lambda text: repr(text[:24]))
def test_a_stated_unit_is_converted(mrac, text):
    assert_same_as_points(mrac, text, {})


def test_minutes_and_hours_are_converted(mrac):
    assert_same_as_points(mrac, log("t (min),r", 0, 1 / 64, 1 / 32), {}, [0, 60 / 64, 60 / 32])
    assert_same_as_points(mrac, log("Time [h],r", 0, 2**-12, 1), {}, [0, 3600 / 4096, 3600])


@pytest.mark.parametrize("times", [
    ("12:00:01", "12:00:01.5", "12:00:03"),
    ("23:59:59.25", "23:59:59.750", "0:00:01.25"),
    ("11:59:59 PM", "11:59:59.5 PM", "12:00:01 AM"),
    ("12:59:59 pm", "12:59:59.5 pm", "1:00:01 pm"),
    ("59:59.0", "59:59.5", "00:01.0"),
    ('"12:00:01,0"', '"12:00:01,5"', '"12:00:03,0"'),
    ("2024-05-01T12:00:01", "2024-05-01T12:00:01.5", "2024-05-01T12:00:03"),
    ("2024-02-29 23:59:59.123456789Z", "2024-02-29 23:59:59.623456789Z",
     "2024-03-01 00:00:01.123456789Z"),
    ("2024-10-27T02:59:59+02:00", "2024-10-27T00:59:59.5 UTC", "2024-10-27T02:00:01+0100"),
    ("20241231T235959", "20241231T235959.5", "20250101T000001"),
    ("2024-12-31,23:59:59", "2024-12-31,23:59:59.5", "2025-01-01,00:00:01"),
    ("30.04.2024 23:59:59", "30.04.2024 23:59:59.5", "01.05.2024 00:00:01"),
    ("5/1/2024 23:59:59", "5/1/2024 23:59:59.5", "5/2/2024 00:00:01"),
    ("01/05/2024 23:59:59", "01/05/2024 23:59:59.5", "02/05/2024 00:00:01"),
    ("01-May-2024 12:00:01", "01-May-2024 12:00:01.5", "01-May-2024 12:00:03"),
    ("0 days 00:00:00", "0 days 00:00:00.500000", "0 days 00:00:02"),
], ids=lambda times: times[0])
def test_clock_times_count_from_the_first_row(mrac, times):
    assert_same_as_points(mrac, log("", *times), {})


CLOCK = ("12:00:01", "12:00:01.5", "12:00:03")
WIDE = "{other},{time},{value}"


@pytest.mark.parametrize("text, keys", [
    (log(",t,r", *TIMES, row="{index},{time},{value}"), {}),
    (log("Unnamed: 0,Time (ms),r", *MILLISECONDS, row="{index},{time},{value}"), {}),
    (log(",r", *TIMES), {}),
    (log(",0,1", *TIMES, row="{index},{time},{value}"), {"time_column": 2}),
    (log("q,t,r", *TIMES, row=WIDE), {"column": "r"}),
    (log("R,t,r", *TIMES, row=WIDE), {"column": "r"}),
    (log("T,time,Roll (deg)", *TIMES, row=WIDE), {"column": "roll"}),
    (log("q,when (ms),r", *MILLISECONDS, row=WIDE), {"column": 3, "time_column": "when"}),
    (log("", *TIMES, row=WIDE), {"column": 3, "time_column": 2}),
    (log("", *TIMES, row="{time},{other},{value}"), {"column": 3}),
    (log("# q t r", *TIMES, row="{other} {time} {value}"), {"column": "r"}),
    (log("q,stamp,r", *CLOCK, row=WIDE), {"column": "r"}),
    (log("Time,T", *CLOCK), {}),
    (log("Timestamp,Time (s),r", *TIMES, row="12:00:0{index},{time},{value}"), {}),
    (log("Logged 2024-05-01 12:00:01", *TIMES), {}),
    ("t,q,r\n0,NaN,1\n0.25,3,\n0.5,#N/A,-2.25\n2,,1500\n", {"column": "r"}),
    ("########\n# t, r\n######## ##\n" + log("", *TIMES), {}),
])
def test_columns_are_found_or_chosen(mrac, text, keys):
    assert_same_as_points(mrac, text, keys)


@pytest.mark.parametrize("text, keys, times", [
    (log("t,r", 0, 2, 8), {"time_scale": 0.25}, TIMES),
    (log("Time (ms),r", 0, 2, 8), {"time_scale": 0.25}, TIMES),
    (log("Time (ms),r", 4, 6, 12), {"time_scale": [0.25], "time_offset": [-1]}, TIMES),
    (log("Time (frames),r", 0, 2, 8), {"time_scale": "1/4"}, TIMES),
    (log("t,r", *TIMES), {"time_offset": 0.75}, [0.75, 1.25, 2.75]),
    (log("t,r", 4, 6, 12), {"time_scale": "1/4", "time_offset": "-1/2"}, [0.5, 1, 2.5]),
    (log("t,r", *CLOCK), {"time_offset": -0.25}, [-0.25, 0.25, 1.75]),
    (log("TimeUS,r", 112000000, 112500000, 114000000), {"time_offset": -112}, TIMES),
    (log("t,r", "1714564801.123456", "1.714564801223457e+09", "1714564803.2"),
     {"time_offset": "-1714564801.123456"}, [0, 0.100001, 2.076544]),
    (log("t (ns),r", 1714564801000000001, 1714564801100000002, 1714564803000000003),
     {"time_offset": "-1714564801.000000001"}, [0, 0.100000001, 2.000000002]),
    (log("t,r", 1714564801250, 1714564801750, 1714564803250),
     {"time_scale": "1e-3", "time_offset": -1714564801}, [0.25, 0.75, 2.25]),
])
def test_time_scale_and_time_offset(mrac, text, keys, times):
    assert_same_as_points(mrac, text, keys, times)


@pytest.mark.parametrize("times", [("01:59:58+01:00", "01:59:59+01:00", "04:00:00+02:00"),
                                   ("11:59:58", "11:59:59", "13:00:00"),
                                   ("0 days 00:00:00", "0 days 00:00:01", "0 days 01:00:02")])
def test_a_gap_of_an_hour_is_kept_where_no_clock_can_have_changed(mrac, times):
    assert_same_as_points(mrac, log("", *times), {}, [0, 1, 3602])


def test_typed_points_are_scaled_and_moved(mrac):
    command = {"type": "table", "points": [[10, 0], [14, 4]], "time_scale": 0.5, "time_offset": -4}
    run = mrac.run({**SCENARIO, "command": command})
    assert run["signals/r"].ravel() == pytest.approx(np.interp(run["time"], [1, 3], [0, 4]))


@pytest.mark.parametrize("text", [
    log("TimeUS,r", 112000000, 112500000, 114000000),
    log("t,r", 1714564801.25, 1714564801.75, 1714564803.25),
    log("t,r", -12, -11.5, -10),
])
def test_a_log_outside_the_run_is_refused_with_the_offset_that_mends_it(mrac, text):
    mrac.write(text, "table é.csv")
    advice = re.search(r"outside the run.*time_offset: (\S+)\. ", mrac.refusal("run", SCENARIO))
    assert_same_as_points(mrac, text, {"time_offset": advice[1]})


@pytest.mark.parametrize("text, keys, cause", [
    *((f"t,r\n{error},1\n1,2\n2,3\n", {}, rf':2: .*"{re.escape(error)}"')
      for error in ["#DIV/0!", "#N/A", "#NAME?", "#WERT!", "#####", "Err:502", "NaN", "-inf"]),
    ("#DIV/0!,#DIV/0!\n1,2\n2,3\n", {}, r':1: .*"#DIV/0!"'),
    ("0,1\n#REF!,2\n2,3\n", {}, r':2: .*"#REF!"'),
    ("0 s,1 deg\n1,2\n2,3\n", {}, r':1: .*"0 s"'),
    ("12:00:00,error\n12:00:01,2\n", {}, r':1: .*"error"'),
    ("t,r\n0,1\n1,1,500\n", {}, r":3: has more columns"),
    (log("Time (frames),r", *TIMES), {}, r":1: .*give time_scale"),
    (log("时间\uff08毫秒\uff09,r", *TIMES), {}, r":1: .*give time_scale"),
    (log("Time (10 ms),r", *TIMES), {}, r":1: .*give time_scale"),
    (log("Time in ms and roll", *TIMES), {}, r":1: .*give time_scale"),
    (log("", "12:00", "12:01"), {}, r":1: .*hours and minutes, or minutes and seconds"),
    (log("", "12:00:05", "12:00:04"), {}, r":2: .*out of order"),
    (log("", "12:00:05", "12:00:05", "12:00:05"), {}, r":3: .*more digits"),
    (log("", "12:00:05Z", "12:00:06"), {}, r":2: .*a date or a zone"),
    (log("", "2024-03-31 01:59:58", "2024-03-31 01:59:59", "2024-03-31 03:00:00"), {},
     r":3: .*summer time"),
    (log("", "01:00:00", "02:00:00", "02:00:00"), {}, r":3: .*summer time"),
    (log("", "02:59:00", "02:59:30", "02:00:00"), {}, r":3: .*summer time"),
    (log("", "12:00:05", "12:61:06"), {}, r":2: .*is not a time"),
    (log("", "2023-02-29T12:00:05"), {}, r":1: .*is not a time"),
    (log("", "1/5/2024 12:00:05", "3/5/2024 12:00:05"), {}, r":2: .*day or its month first"),
    ("Wed May 1 12:00:01 2024,0,1\n", {"column": 3}, r":1: .*is not a time"),
    ("time,q,r\nnoon,0,1\n", {"column": "r"}, r':2: .*"noon"'),
    (log("stamp,q,r", *CLOCK, row="{time},{index},{value}"), {}, r':2: .*key column.* 3 "r"'),
    (log(",a,b", *TIMES, row="{index},{time},{value}"), {}, r"\.time_column: .*holds the times"),
    (log('"t" "r"', *TIMES, row='"{index}" {time} {value}'), {"column": 3}, r"\.time_column: "),
    (log("t,r", *TIMES), {"column": "q"}, r'\.column: .*no column is named "q".* 1 "t", 2 "r"'),
    (log("t,r", *TIMES), {"column": 3}, r"\.column: .*count from 1"),
    (log("t,r", *TIMES), {"time_column": 0}, r"\.time_column: .*count from 1"),
    (log("t,r", *TIMES), {"column": "t"}, r"\.column: .*the column of times"),
    (log("t,r", *TIMES), {"column": [1, 2]}, r"\.column: .*one column's name or number"),
    (log("r,t,r", *TIMES, row=WIDE), {"column": "r"}, r"\.column: .*several columns"),
])
def test_unclear_log(mrac, text, keys, cause):
    mrac.write(text, "table é.csv")
    assert re.search(cause, mrac.refusal("run", with_keys(**keys)))


@pytest.mark.parametrize("key", ["column", "time_column"])
def test_typed_points_have_no_columns_to_choose(mrac, key):
    command = {"type": "table", "points": [[0, 0], [1, 1]], key: 1}
    message = mrac.refusal("run", {**SCENARIO, "command": command})
    assert f"{key}: chooses a column of a file" in message


UNREADABLE = ["\u22120.1", '"1,030.5"', "30%", "3 N", "$3", "\u20ac 3", "(0.1)", "<0.5", "1.0D+03",
              "\uff13", "1 030", "USD 3", "R$ 3", "kr. -3"]


@pytest.mark.parametrize("cell", [*UNREADABLE, "#REF!"])
def test_an_unreadable_column_is_not_replaced_by_its_neighbour(mrac, cell):
    text = log("t,thrust,r", *TIMES, row="{time}," + cell + ",{value}")
    assert_same_as_points(mrac, text, {"column": 3})
    mrac.write(text, "table é.csv")
    assert '2 "thrust"' in mrac.refusal("run", SCENARIO)
    assert 'column 2 ("thrust") has' in mrac.refusal("run", with_keys(column=2))


@pytest.mark.parametrize("text, name", [("t,thrust\n0,3 N\n1,4 N\n", "thrust"),
                                        ("span,r\n0 s,3\n1 s,4\n", "span")])
def test_a_table_that_needs_an_unreadable_column_is_refused_by_name(mrac, text, name):
    mrac.write(text, "table é.csv")
    assert f'("{name}") has' in mrac.refusal("run", SCENARIO)


def looking_up(value):
    return {**SCENARIO, "command": None, "parameters": {"T": {"file": "aero.csv"}},
            "metrics": {"found": f"final({value})"}}


@pytest.mark.parametrize("cell", [*UNREADABLE, "stall", ""])
def test_the_columns_of_a_matrix_keep_their_numbers(mrac, cell):
    table = mrac.write(f"alpha,Cm,CL\n0,{cell},0.2\n5,{cell},0.6\n", "aero.csv")
    case, = mrac.results("run", looking_up("interp1(T(:, 1), T(:, 3), 2.5) + size(T, 2)"))
    assert case["metrics/found"] == pytest.approx(3.4)
    table.unlink()
    message = mrac.refusal("run", case.attrs["scenario"], "--set", "metrics.found=final(T(1, 2))")
    assert re.search(r"""column 2 of 'T' cannot be used.* "Cm" """, " ".join(message.split()))


@pytest.mark.parametrize("value", [
    "T(3)", "sum(T(1, :))", "sum(T(:))", "norm(T)", "sum(T*[1; 0; 0])", "sum(sum([T; T]))",
    "interp2(1:3, 1:2, T, t, 1)"])
def test_any_use_of_an_unreadable_column_is_refused(mrac, value):
    mrac.write(b"alpha,C\xb5,CL\n0,30%,0.2\n5,40%,0.6\n", "aero.csv")
    assert "column 2 of 'T'" in mrac.refusal("run", looking_up(value))


def test_a_generated_law_reads_past_an_unreadable_column(mrac):
    mrac.write("alpha,Cm,CL\n0,30%,0.25\n5,40%,0.75\n", "aero.csv")
    law = {"parameters": {"T": {"file": "aero.csv"}},
           "equations": "f_hat = interp1(T(:, 1), T(:, 3), x1)"}
    mrac("codegen", {**SCENARIO, "command": None, "controller": {"period": 0.5}, "adaptation": law})
    assert re.search(r"0\.25,\s+0\.75", (mrac.folder / "controller.c").read_text())
