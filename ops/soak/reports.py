"""A soak as a web page, and as JUnit XML. Neither grows with the number of trials."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from tickwork.messages.wording import clock, counted
from tickwork.ops.soak import plots
from tickwork.ops.soak.accounts import Account
from tickwork.ops.soak.spelling import printable
from tickwork.ops.soak.tally import Tally

_TEMPLATE = Path(__file__).with_name("report.html.tmpl")


def html_report(tally: Tally, accounts: Sequence[Account]) -> bytes:
    import jinja2  # of the `cluster` extra, which repeating a trial does without

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    totals = {
        "Trials": len(tally.rows),
        "Faults injected": tally.faults.total(),
        "Ticks": tally.ticks,
        "Failures": tally.failures,
    }
    page = environment.from_string(_TEMPLATE.read_text("utf-8")).render(
        series=tally.series,
        outcome="failed" if tally.failures else "passed" if tally.is_finished else "interrupted",
        is_finished=tally.is_finished,
        totals={name: f"{n:,}" for name, n in totals.items()} | {"Time": clock(tally.seconds)},
        accounts=accounts,
        causes_left_out=len(tally.causes) - len(accounts),
        plots=list(plots.line_plots(tally)),
        width=plots.WIDTH,
        height=plots.HEIGHT,
        fault_bars=plots.fault_bars(tally),
        recovery_bars=plots.recovery_bars(tally),
    )
    return printable(page).encode()


def junit_report(tally: Tally, accounts: Sequence[Account]) -> bytes:
    """A case for each kind's trials that passed, and one for each cause."""
    root, name = ElementTree.Element("testsuites"), f"soak.{tally.series.game}"
    suite = ElementTree.SubElement(root, "testsuite", name=name, time=f"{tally.seconds:.3f}")
    counts: Counter[str] = Counter()
    seconds: dict[str, float] = {}
    for row in tally.rows.values():
        counts[group := row.cause or row.kind] += 1
        seconds[group] = seconds.get(group, 0) + row.seconds

    def case(title: str, group: str = "") -> ElementTree.Element:
        time = f"{seconds.get(group, 0):.3f}"
        return ElementTree.SubElement(suite, "testcase", classname=name, name=title, time=time)

    for kind in filter(counts.get, tally.series.kinds):
        told = ElementTree.SubElement(case(f"{kind} trials", kind), "system-out")
        told.text = f"{counted(counts[kind], 'trial')} passed"
    for account in accounts:
        failure, failed = account.cause.failure, case(account.headline, account.cause.name)
        summary = account.message.rpartition("\n")[2]
        told = ElementTree.SubElement(failed, "failure", type=failure.check, message=summary)
        told.text = str(account)
    if more := len(tally.causes) - len(accounts):
        ElementTree.SubElement(
            case("other causes"), "failure", message=f"the ledger has {more} more"
        )
    if not tally.is_finished:
        ElementTree.SubElement(case("the soak ends"), "error", message="it was stopped early")
    totals = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
    for element in (root, suite):
        element.attrib.update({key: str(len(suite.findall(path))) for key, path in totals.items()})
    ElementTree.indent(root)
    text = printable(ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()
