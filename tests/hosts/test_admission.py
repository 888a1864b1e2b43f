from tickwork.hosts.supervision.plan import Expect
from tickwork.hosts.switchboard.admission import Admission
from tickwork.launch.profile import ServiceSpec
from tickwork.messages.protocol import Hello

SPEC = ServiceSpec(kind="source", handler="job:Job")
HELLO = Hello("job", "source", instance=7)


def test_a_hello_that_overtakes_the_supervisor_waits_for_it():
    admission = Admission({})
    assert admission.vet(b"route", HELLO, 0) is None
    assert admission.expect(Expect("job", 7, SPEC)) == (b"route", HELLO)
    assert admission.vet(b"route", HELLO, 0) == Expect("job", 7, SPEC)


def test_an_instance_gets_in_only_once():
    admission = Admission({})
    admission.expect(Expect("job", 7, SPEC))
    assert admission.vet(b"first", HELLO, 0)
    assert admission.vet(b"second", HELLO, 0) is None
