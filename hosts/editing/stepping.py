"""Making, undoing and redoing a step, in the world and on the disk before it is acknowledged."""

from typing import Any

from tickwork.hosts.editing.history import Did, History, Move, Redid, Undid
from tickwork.hosts.editing.level import OpenLevel
from tickwork.hosts.editing.ordering import differs
from tickwork.hosts.editing.subject import Changes, Refused, Step, Subject, check_targets
from tickwork.hosts.editing.working import Working
from tickwork.hosts.ticking.session import Session
from tickwork.messages import editing


def carry_out(
    session: Session, subject: Subject, history: History, request: editing.Request
) -> list[Any]:
    """Returns the keys of the records that it made."""
    match request:
        case editing.Change():
            return _change(session, subject, history, request)
        case editing.Undo() if history.done:
            step = history.done[-1]
            subject.apply(step.after, step.before)
            _note(subject, history, Undid(), step.before, step.after)
        case editing.Redo() if history.undone:
            step = history.undone[-1]
            subject.apply(step.before, step.after)
            _note(subject, history, Redid(), step.after, step.before)
        case editing.Revert() if isinstance(subject, OpenLevel):
            changes, clean = subject.changes_on_disk()
            _step(subject, history, "Revert", changes)
            subject.note_clean(clean)
        case _:
            raise Refused(f"there is nothing to {type(request).__name__.lower()}")
    return []


def _change(
    session: Session, subject: Subject, history: History, change: editing.Change
) -> list[Any]:
    check_targets(sum(len(getattr(edit, "targets", [edit])) for edit in change.edits))
    replaces = bool(change.gesture) and change.gesture == history.gesture
    last = history.done[-1] if replaces else None
    work = Working(subject, session.simulation.world, last.before if last else {})
    for edit in change.edits:
        try:
            work.take(edit)
        except (TypeError, ValueError) as error:  # from a value that an earlier edit of it set
            raise Refused(f"a field has a value of the wrong kind: {error}") from None
    label = _label(change.edits[0]) if change.edits else ""
    _step(subject, history, label, work.changes, change.gesture, last)
    return [key for key in work.made if work.changes[key]]


def _step(
    subject: Subject,
    history: History,
    label: str,
    wanted: Changes,
    gesture: int = 0,
    last: Step | None = None,
) -> None:
    """In the place of `last`, if there is one."""
    now = {key: subject.get(key) for key in wanted} | (last.after if last else {})
    began = now | (last.before if last else {})
    wanted = {key: record for key, record in wanted.items() if record or began[key] or now[key]}
    if not (last or any(differs(now[key], record) for key, record in wanted.items())):
        return
    if gesture and isinstance(subject, OpenLevel):
        has_moved = any(differs(began[key], record) for key, record in wanted.items())
        taken = subject.apply(now, wanted, is_dragged=has_moved)
    else:
        taken = subject.apply(now, wanted)
    after = {key: record for key, record in taken.items() if differs(began[key], record)}
    step = Step(label, {key: began[key] for key in after}, after, gesture) if after else None
    _note(subject, history, Did(step, bool(last)), taken, {key: now[key] for key in taken})


def _note(subject: Subject, history: History, move: Move, now: Changes, was: Changes) -> None:
    if isinstance(subject, OpenLevel):
        try:
            subject.keep(move)
        except Refused:
            subject.apply(now, was)
            raise
    history.note(move)


def _label(edit: editing.AnyEdit) -> str:
    match edit:
        case editing.Set():
            return f"Set {edit.component}.{', '.join(edit.fields)}"
        case editing.Attach():
            return f"Add {edit.component}"
        case editing.Detach():
            return f"Remove {edit.component}"
        case editing.AddPrefab():
            return f"Add {edit.name}"
    return type(edit).__name__
